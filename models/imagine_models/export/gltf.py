"""The container of binary glTF, and the same content as one JSON file."""

import base64
import json
import struct
from typing import Any


def pack_glb(tree: dict[str, Any], buffer: bytes | bytearray) -> bytes:
    """`buffer` must be a multiple of four bytes long."""
    text = json.dumps(tree, separators=(",", ":"), ensure_ascii=False, allow_nan=False).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(buffer), len(text), b"JSON")
    return b"".join([header, text, struct.pack("<I4s", len(buffer), b"BIN\0"), buffer])


def gltf_from_glb(glb: bytes) -> bytes:
    (length,) = struct.unpack_from("<I", glb, 12)
    tree = json.loads(glb[20 : 20 + length])
    # The buffer goes last and is spliced in: passing it through the JSON writer would take several times as long.
    tree["buffers"] = [tree.pop("buffers")[0] | {"uri": "data:application/octet-stream;base64,"}]
    text = json.dumps(tree, ensure_ascii=False).encode().removesuffix(b'"}]}')
    return b"".join([text, base64.b64encode(memoryview(glb)[28 + length :]), b'"}]}'])
