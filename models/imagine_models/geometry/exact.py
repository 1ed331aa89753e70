"""The liberties that numba may take with arithmetic."""

# None that changes rounding: a kernel is optimised again inside each caller, and which copy runs depends on what was
# cached, so with full fastmath a machine's first answer would differ from its later ones.
EXACT = {"nnan", "nsz"}
