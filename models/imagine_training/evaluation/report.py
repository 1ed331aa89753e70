"""Trials as figures, and as a contact sheet of the worst."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Array, Mesh, joined
from imagine_models.geometry.raster import draw
from imagine_training.evaluation.trial import Outcome, Trial

TILE, ACROSS, WORST = 170, 3, 24
RIGHT, LOOSE, WRONG = (150, 200, 150), (240, 205, 110), (230, 110, 100)


def figures(trials: Sequence[Trial]) -> dict[str, float]:
    """Percentages, averaged over cases; then the median seconds, and how many cases ended in each way."""
    scores, outcomes = [trial.score for trial in trials], Counter(trial.outcome for trial in trials)
    means = 100 * np.mean([(score.pa, score.sr, score.tight, score.exact) for score in scores], 0)
    row = {"cases": len(trials), **dict(zip(("PA", "SR", "tight", "exact"), means.tolist(), strict=True))}
    row["seconds"] = float(np.median([trial.seconds for trial in trials]))
    return row | {outcome: outcomes[outcome] for outcome in get_args(Outcome)[1:]}


def summary(trials: Sequence[Trial]) -> dict[str, dict[str, float]]:
    kinds = sorted({trial.case.kind for trial in trials})
    groups = {kind: [trial for trial in trials if trial.case.kind == kind] for kind in kinds}
    surest = sorted(trials, key=lambda trial: -trial.solution.confidence)[: max(len(trials) // 3, 1)]
    return {name: figures(group) for name, group in (groups | {"surest third": surest, "all": trials}).items()}


def record(trial: Trial) -> dict[str, Any]:
    score, solution = trial.score, trial.solution
    return {
        "name": trial.case.name, "kind": trial.case.kind, "parts": len(trial.parts), "outcome": trial.outcome,
        "PA": score.pa, "tight": score.tight, "SCD": score.scd, "confidence": solution.confidence,
        "image_agreement": solution.checks.image_agreement, "seconds": trial.seconds,
        "warnings": [notice.code for notice in solution.warnings],
    }  # fmt: skip


def shaded(parts: Sequence[Mesh], colours: Array, camera: Camera, size: int) -> Image.Image:
    """Parts in their colours (N, 3) from the camera's direction, filling a white square."""
    vertices = joined(parts).vertices
    low, high = vertices.min(0), vertices.max(0)
    diagonal = float(np.linalg.norm(high - low))
    view = replace(
        camera, perspective=0.3 / diagonal, scale=1.9 * size / diagonal, x=size, y=size, target=tuple((low + high) / 2)
    )
    drawing = draw(parts, view, 2 * size, 2 * size)
    light = np.append(0.7 + 0.3 * np.abs(drawing.normals @ (0.3, 0.8, 0.52)), 1)[drawing.face]
    pixels = (
        np.vstack([colours, (255, 255, 255)])[drawing.part] * (light * (1 - 0.65 * drawing.edges.any(0)))[..., None]
    )
    return Image.fromarray(pixels.astype(np.uint8)).reduce(2)


def contact_sheet(trials: Sequence[Trial]) -> Image.Image:
    """The picture, the truth and the answer of the worst cases, with loose parts in amber and wrong ones in red."""
    worst = sorted(trials, key=lambda trial: (trial.score.pa, trial.score.tight))[:WORST]
    sheet = Image.new("RGB", (3 * TILE * ACROSS, (TILE + 14) * -(-len(worst) // ACROSS)), "white")
    for index, trial in enumerate(worst):
        score, camera = trial.score, trial.solution.camera
        colours = np.array([WRONG, LOOSE, RIGHT])[score.right.astype(int) + score.tight_parts]
        truth = [part.moved(np.linalg.inv(score.alignment)) for part in trial.parts]
        answer = [part.moved(motion) for part, motion in zip(trial.parts, trial.motions, strict=True)]
        tiles = [ImageOps.pad(Image.fromarray(trial.case.picture.pixels), (TILE, TILE), color="white")]
        tiles += [shaded(truth, np.full_like(colours, 205), camera, TILE), shaded(answer, colours, camera, TILE)]
        left, top = 3 * TILE * (index % ACROSS), (TILE + 14) * (index // ACROSS)
        for column, tile in enumerate(tiles):
            sheet.paste(tile, (left + column * TILE, top + 14))
        findings = ", ".join([trial.outcome, *(notice.code for notice in trial.solution.warnings)])
        caption = f"{trial.case.name} ({trial.case.kind}): PA {score.pa:.0%}, {findings}"
        ImageDraw.Draw(sheet).text((left + 2, top), caption, "black")
    return sheet
