"""A piece that is ready to be matched: its index, and the look-up tables that are quicker to build than to load."""

import numpy as np

from imagine_models.fragments.index import NORMAL, PieceIndex
from imagine_models.fragments.surface import surface_of
from imagine_models.fragments.voting import edge_voter, face_voter


class Fragment:
    def __init__(self, name: str, index: PieceIndex) -> None:
        self.name, self.index = name, index
        self.area = index.area
        reach = np.linalg.norm(index.surfels[:, :NORMAL], axis=1)
        self.radius, self.reach = float(reach.mean()), float(reach.max())
        self.surface = surface_of(index)
        self.faces = face_voter(index)
        self.edges = edge_voter(index)
