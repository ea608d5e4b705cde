"""GDS and OASIS layouts, drawn out into solids by a layer stack."""

from yeeflow.photonics.gds.drawing import Drawing, read_layout
from yeeflow.photonics.gds.ports import DrawnPort
from yeeflow.photonics.gds.stack import Etch, StackLayer

__all__ = ["Drawing", "DrawnPort", "Etch", "StackLayer", "read_layout"]
