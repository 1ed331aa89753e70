"""Draw the README's picture: this folder's parts, its photo, and what the solver makes of them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from imagine_models.assembly.solver import solve
from imagine_models.export.palette import colour
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Mesh
from imagine_models.io.parts import read_parts
from imagine_models.io.paths import upload_from, uploads_from
from imagine_models.io.picture import read_picture
from imagine_models.options import Options
from imagine_models.runtime import Models
from imagine_training.evaluation.report import shaded

SIZE = 420
here = Path(__file__).parent
parts = read_parts(uploads_from([here / "parts"]), Options()).surfaces()
picture = read_picture(upload_from(here / "picture.png"))[0]
solution = solve(parts, picture, Models.load())
colours = 255 * np.array([colour(index) for index in range(len(parts))])

step = 0.62 * max(np.ptp(part.vertices, axis=0).max() for part in parts)
cells = [step * np.array([index % 4, -1.2 * (index // 4), 0]) for index in range(len(parts))]
loose = [
    Mesh(part.vertices - part.vertices.mean(0) + cell, part.faces) for part, cell in zip(parts, cells, strict=True)
]
posed = [part.moved(pose) for part, pose in zip(parts, solution.poses, strict=True)]
tiles = {
    "Parts, in any pose": shaded(loose, colours, Camera(0, 0, 0, 0, 1, 1, 0, 0), SIZE * 5 // 4).resize((SIZE, SIZE)),
    "One picture": Image.fromarray(picture.pixels).resize((SIZE, SIZE)),
    "The result": shaded(posed, colours, solution.camera, SIZE),
}
figure = Image.new("RGB", (3 * SIZE, SIZE + 44), "white")
for index, (title, tile) in enumerate(tiles.items()):
    figure.paste(tile, (index * SIZE, 0))
    ImageDraw.Draw(figure).text(((index + 0.5) * SIZE, SIZE + 20), title, "#333", anchor="mm", font_size=22)
figure.save(here.parents[1] / "docs" / "images" / "example.webp", quality=88, method=6)
