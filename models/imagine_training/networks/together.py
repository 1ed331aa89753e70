"""The three networks as the one module that is trained."""

from torch import nn

from imagine_training.networks.extractor import Extractor
from imagine_training.networks.poser import Poser
from imagine_training.networks.relations import Relations


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.extractor, self.relations, self.poser = Extractor(), Relations(), Poser()
