"""The stages that can be switched off, to measure what each is worth."""

from enum import StrEnum, auto


class Stage(StrEnum):
    graph = auto()
    features = auto()
    picture = auto()
    search = auto()
    update = auto()
    second_opinion = auto()
    refinement = auto()
    mating = auto()
