"""Draws splitter.gds: a Y-branch (Zhang et al., Opt. Express 21, 1310), with SiEPIC pins."""

from datetime import datetime
from pathlib import Path

import gdstk
import numpy as np

WIDTHS_UM = [0.5, 0.5, 0.6, 0.7, 0.9, 1.26, 1.4, 1.4, 1.4, 1.4, 1.31, 1.2, 1.2]

library = gdstk.Library()
cell = library.new_cell("splitter")
top = [(-0.3, 0.25), *zip(np.linspace(0, 2, 13), np.divide(WIDTHS_UM, 2), strict=True)]
cell.add(gdstk.Polygon(top + [(x, -y) for x, y in reversed(top)], layer=1))

along = np.linspace(0, 1, 25)
x = np.append(2 + 2 * along, 4.3)
y = np.append(0.35 + 0.175 * (1 - np.cos(np.pi * along)), 0.7)
for side in (1, -1):
    edges = np.column_stack([x, side * (y - 0.25)]), np.column_stack([x, side * (y + 0.25)])[::-1]
    cell.add(gdstk.Polygon(np.concatenate(edges), layer=1))

for name, px, py, outward in [("in", -0.3, 0, -1), ("up", 4.3, 0.7, 1), ("down", 4.3, -0.7, 1)]:
    ends = [(px - 0.05 * outward, py), (px + 0.05 * outward, py)]
    cell.add(gdstk.FlexPath(ends, 0.5, simple_path=True, layer=1, datatype=10))
    cell.add(gdstk.Label(name, (px, py), layer=1, texttype=10))

library.write_gds(Path(__file__).with_name("splitter.gds"), timestamp=datetime(2000, 1, 1))
