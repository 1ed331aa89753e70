"""What a part can be called: one short list for every kind of object."""

LABELS = (
    "seat", "back", "arm", "leg", "rail", "top", "shelf", "side",
    "door", "drawer", "base", "handle", "frame", "hardware", "other",
)  # fmt: skip
UNLABELLED = -1
