"""STEP on standard input, GLB on standard output.

It is a program of its own because OpenCASCADE crashes on some damaged files, and nothing tells beforehand how much
time or memory a file will take.
"""

import os
import sys

SAG = 0.02  # of an edge's length: how far its chords may stray from it
BEND = 0.3  # radians between neighbouring facets
MOST_SECONDS, MOST_BYTES = 120, 4 * 2**30


def main() -> None:
    if sys.platform == "linux":
        import resource

        for kind, most in ((resource.RLIMIT_CPU, MOST_SECONDS), (resource.RLIMIT_DATA, MOST_BYTES)):
            if not 0 <= resource.getrlimit(kind)[0] <= most:
                resource.setrlimit(kind, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.modules["trimesh"] = None  # type: ignore[assignment]  # cascadio would spend most of a second importing it
    import cascadio

    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # OpenCASCADE prints its complaints to standard output
        step = sys.stdin.buffer.read()
        output.write(cascadio.load(step, tol_linear=SAG, tol_angular=BEND, tol_relative=True, use_parallel=False))


if __name__ == "__main__":
    main()
