"""A piece that is ready to be matched: its index, and the look-up tables that are quicker to build than to load."""

import numpy as np

from imagine_models.fragments.index import NORMAL, PieceIndex
from imagine_models.fragments.key_edges import key_edges
from imagine_models.fragments.surface import surface_of
from imagine_models.fragments.voting import edge_voter, face_voter
from imagine_models.geometry.mesh import Array

STRAIGHT = 16  # spacings; rough edges are seldom straight for longer
ANGULAR = 0.6  # key edges only beat voting where about this share of all edges is straight, as on sawn pieces


class Fragment:
    def __init__(self, name: str, index: PieceIndex) -> None:
        self.name, self.index = name, index
        self.area = index.area
        reach = np.linalg.norm(index.surfels[:, :NORMAL], axis=1)
        self.radius, self.reach = float(reach.mean()), float(reach.max())
        self.surface = surface_of(index)
        self.faces = face_voter(index)
        self.edges = edge_voter(index)
        self.key_edges = key_edges(index, self.surface)
        lengths = self.key_edges.lengths / index.spacing
        self.angular = lengths[lengths > STRAIGHT].sum() > ANGULAR * len(index.ridges)

    def in_files(self, other: "Fragment", poses: Array) -> Array:
        """Poses (..., 4, 4) of another piece in this one's frame, as poses of its file in this one's file."""
        return self.index.file_from_piece @ poses @ np.linalg.inv(other.index.file_from_piece)
