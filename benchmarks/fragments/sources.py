"""How many joins each source of poses finds by itself, on sawn, faceted and rough breaks."""

from dataclasses import replace

import numpy as np

from imagine_models.fragments.fragment import Fragment
from imagine_models.fragments.pairs import STUDY, fits
from imagine_training.data.fracture import SHAPES, Material, Pile, Scanner, broken, whole

MATERIALS = {"sawn": Material(0, 50), "faceted": Material(0.5, 25), "rough": Material(0.4, 4)}
SOURCES = {
    "faces": replace(STUDY, edges=0, key_edges=0),
    "edges": replace(STUDY, faces=0, key_edges=0),
    "key edges": replace(STUDY, faces=0, edges=0),
    "all": STUDY,
}

for kind, material in MATERIALS.items():
    pile, rng = Pile(), np.random.default_rng(0)
    for shape in SHAPES:
        meshes = broken(whole(shape, rng), 4, material, rng)
        pile.add(shape, meshes, [Scanner(2.5)] * len(meshes), rng)
    pieces = {name: Fragment(name, index) for name, index in pile.indices().items()}
    pairs = [(pieces[a], pieces[b]) for a in pieces for b, share in pile.joins[a].items() if share >= 0.05]
    pairs = [(a, b) for a, b in pairs if a.area > b.area]
    found = dict.fromkeys(SOURCES, 0)
    for a, b in pairs:
        a.angular = b.angular = True  # key edges run everywhere here, to show where they pay
        for source, effort in SOURCES.items():
            poses = a.in_files(b, fits(a, b, effort).poses)
            found[source] += any(pile.error(a.name, b.name, pose) < 1 for pose in poses)
    print(f"{kind}, {len(pairs)} joins: {found}")
