"""The most that one request may hold. Each is checked before the memory for it is spent."""

MAX_REQUEST_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 2**30  # all archives of a request together, 3MF included
MAX_FILES = 10_000  # in a request, after unpacking: every piece of the largest collection with its textures
MAX_PARTS = 128  # copies included
MAX_PIECES = 2_000
MAX_TRIANGLES = 10_000_000  # an assembly's parts together, or one file of fragments: a binary STL of 500 MB
MAX_POINTS = 3 * MAX_TRIANGLES  # likewise; vertices count as points
MAX_PIXELS = 110_000_000  # phones sold as 108 megapixels fit
MAX_NUMBERS = 120_000_000  # in one text file, whatever its header states: 1 GB as floats
MAX_OBJECTS = 20_000  # likewise; nodes and meshes inside the files, each instance counted
FURTHEST = 1e12  # a coordinate past this is bytes misread, in any unit
