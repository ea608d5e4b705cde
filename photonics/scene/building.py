"""From a Scene's objects to solids, and to the sites where ports can sit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from yeeflow.photonics.scene import objects, shapes
from yeeflow.photonics.scene.objects import Object
from yeeflow.photonics.scene.palette import Palette
from yeeflow.photonics.scene.paths import outlines_of, stations_of
from yeeflow.photonics.scene.pixels import rectangles_um
from yeeflow.photonics.scene.problems import placed_at, refused
from yeeflow.photonics.scene.region import ENDLESS
from yeeflow.photonics.scene.size import check_shapes
from yeeflow.photonics.scene.solids import Site, Solid
from yeeflow.schemas.grid import AXES

Part = Solid | Site


@dataclass(frozen=True)
class Builder:
    palette: Palette
    dimensions: int

    def parts(self, listed: Sequence[Object], path: str, owner: str | None = None) -> list[Part]:
        """An object without a name takes that of its group, or else its path."""
        found: list[Part] = []
        vertices = 0
        for i, item in enumerate(listed):
            place = f"{path}[{i}]"
            own = list(self._parts(item, place, item.name or owner or place))
            found += own
            vertices += _vertices(own)
            check_shapes(len(found), vertices, place)
        return found

    def _parts(self, item: Object, path: str, name: str) -> Iterator[Part]:
        if item.type == "group":
            for part in self.parts(item.objects, f"{path}.objects", name):
                if isinstance(part, Site):
                    yield part.placed(item.rotate, item.offset)
                else:
                    yield self._checked(part.turned(item.rotate).moved(item.offset))
        elif item.type == "lattice":
            yield from self._lattice(item, path, name)
        elif item.type == "gds":
            yield from self._drawing(item, path, name)
        else:
            medium = self.palette.medium(item.material, f"{path}.material")
            for part in _shaped(item, Solid("box", np.array([ENDLESS] * 3), medium, name, path)):
                yield part if isinstance(part, Site) else self._checked(part)

    def _lattice(self, lattice: objects.Lattice, path: str, name: str) -> Iterator[Solid]:
        parts = self.parts(lattice.objects, f"{path}.objects", name)
        steps = tuple(v for v, n in zip(lattice.vectors, lattice.counts, strict=True) if n > 1)
        basis = [
            replace(part, lattice_um=(*part.lattice_um, *steps))
            for part in parts
            if isinstance(part, Solid)
        ]
        copies = math.prod(lattice.counts)
        check_shapes(copies * max(len(basis), 1), copies * _vertices(basis), path)
        middle, omitted = (np.array(lattice.counts) - 1) / 2, set(lattice.omit)
        sites = (site for site in product(*map(range, lattice.counts)) if site not in omitted)
        offsets = [lattice.center + (site - middle) @ np.array(lattice.vectors) for site in sites]
        # Object by object, so that a later one wins over an earlier one of any site.
        yield from (solid.moved(offset) for solid, offset in product(basis, offsets))

    def _drawing(self, gds: objects.Gds, path: str, name: str) -> Iterator[Part]:
        from yeeflow.photonics.scene.drawings import parts_of_drawing

        for part in parts_of_drawing(gds, self.palette, path, name):
            yield part if isinstance(part, Site) else self._checked(part)

    def _checked(self, solid: Solid) -> Solid:
        for axis in range(self.dimensions, 3):
            if np.isfinite(solid.bounds[axis]).any():
                problem = (
                    f"ends along {AXES[axis]}, but nothing varies along it in {self.dimensions}D"
                )
                fix = (
                    f"Leave {AXES[axis]} out, and use a cylinder for a disk. To reduce a 3D device "
                    'to 2D, keep 3 dimensions and set "effective_index".'
                )
                raise refused("scene-invalid", solid.path, problem, fix)
        if solid.sidewall_rad and np.isinf(solid.bounds[solid.axis]).any():
            problem = "has a sidewall angle, but no bottom and top"
            raise refused("scene-invalid", solid.path, problem, "Give it a finite z.")
        if (solid.bounds[:, 0] >= solid.bounds[:, 1]).any():
            raise refused("scene-invalid", solid.path, "has no volume", "Give it a size above 0.")
        return solid


def _vertices(parts: Sequence[Part]) -> int:
    return sum(part.vertices for part in parts if isinstance(part, Solid))


def middle_of(ends_um: Sequence[float]) -> float:
    return sum(ends_um) / 2 if all(map(math.isfinite, ends_um)) else 0.0


def _shaped(
    item: shapes.Box
    | shapes.Sphere
    | shapes.Cylinder
    | shapes.Polygon
    | shapes.Path
    | objects.Pixels,
    blank: Solid,
) -> Iterator[Part]:
    if item.type == "box":
        yield replace(blank, bounds=np.array(item.bounds_um))
    elif item.type == "sphere":
        yield replace(blank, kind="sphere", bounds=_around(item.center, item.radius))
    elif item.type == "cylinder":
        axis = AXES.index(item.axis)
        rod = replace(blank, kind="cylinder", bounds=_around(item.center, item.radius), axis=axis)
        rod = replace(
            rod, inner_radius_um=item.inner_radius, angles_rad=item.angles or rod.angles_rad
        )
        yield rod.with_range(axis, *(item.z or _centred(item.center[axis], item.length)))
    elif item.type == "polygon":
        prism = replace(blank, axis=AXES.index(item.axis), sidewall_rad=item.sidewall)
        prism = prism.with_range(prism.axis, *(item.z or _centred(0, item.length)))
        yield prism.with_outline(np.array(item.vertices))
    elif item.type == "path":
        yield from _guide(item, blank)
    else:
        with placed_at(f"{blank.path}.file"):
            rectangles = rectangles_um(item)
        for rectangle in rectangles:
            yield replace(blank, bounds=np.array([*rectangle, item.z or ENDLESS]))


def _guide(guide: shapes.Path, blank: Solid) -> Iterator[Part]:
    prism = replace(blank, sidewall_rad=guide.sidewall).with_range(2, *(guide.z or ENDLESS))
    segments = stations_of(guide, blank.path)
    check_shapes(1, 2 * sum(len(line) - 1 for line, _, _ in segments), blank.path)
    yield from map(prism.with_outline, outlines_of(segments))
    for label, end, turn in (("start", 0, math.pi), ("end", -1, 0)):
        point, heading = np.round(segments[end][0][end], 11), segments[end][1][end]
        center = float(point.real), float(point.imag), middle_of(guide.z or ENDLESS)
        yield Site(f"{blank.name}.{label}", center, float(heading + turn))


def _around(center_um: Sequence[float], radius_um: float) -> np.ndarray:
    return np.add.outer(center_um, [-radius_um, radius_um])


def _centred(middle_um: float, length_um: float | None) -> tuple[float, float]:
    return (middle_um - length_um / 2, middle_um + length_um / 2) if length_um else ENDLESS
