"""The workbench's files, and the list of the examples that it offers."""

from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

WEB = Path(__file__).parent / "web"
# In the repository web/examples holds links to examples/. In a wheel it holds the files.
EXAMPLES = {"chair": ("parts/*", "picture.png"), "fragments": ("*.ply",)}


def page() -> FileResponse:
    return FileResponse(WEB / "index.html")


def examples() -> dict[str, list[str]]:
    return {
        name: [
            quote(f"/static/{path.relative_to(WEB).as_posix()}")
            for pattern in patterns
            for path in sorted((WEB / "examples" / name).glob(pattern))
        ]
        for name, patterns in EXAMPLES.items()
    }


def install(app: FastAPI) -> None:
    app.add_api_route("/", page, include_in_schema=False)
    app.add_api_route("/examples", examples, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=WEB, follow_symlink=True))
