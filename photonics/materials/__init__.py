"""Optical constants, from the library or a user's table, as media that the solver can step."""

from yeeflow.photonics.materials.dispersion import Dispersion, table_of
from yeeflow.photonics.materials.media import Fit, Material, index_at, medium_for
from yeeflow.photonics.materials.table_file import read_table

__all__ = ["Dispersion", "Fit", "Material", "index_at", "medium_for", "read_table", "table_of"]
