"""A file as it arrives: bytes, and a name that is only ever text."""

from dataclasses import dataclass, field

MODELS = {"stl", "obj", "ply", "off", "glb", "gltf", "3mf", "step", "stp", "xyz", "npy"}
# What comes with models and is no part. Anything else that is skipped may have been one, and is reported.
COMPANIONS = {
    *("mtl", "bin", "png", "jpg", "jpeg", "jfif", "webp", "avif", "heic", "tif", "tiff", "tga", "bmp", "gif", "ktx2"),
    *("txt", "md", "pdf", "html", "json", "csv", "url"),
}


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)


def is_hidden(path: str) -> bool:
    """Whether this is one of the files that systems leave in folders and archives."""
    *folders, name = path.replace("\\", "/").lower().split("/")
    return "__macosx" in folders or name.startswith("._") or name in ("", ".ds_store", "thumbs.db", "desktop.ini")


def decoded(data: bytes, legacy: str = "windows-1252") -> str:
    from bs4.dammit import UnicodeDammit  # late, so that the command line starts at once

    return (data and UnicodeDammit(data, user_encodings=["utf-8", legacy, "latin-1"]).unicode_markup) or ""
