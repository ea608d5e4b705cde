"""Puts ports and beams in their places, with a window that holds the guide's mode."""

import math
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.photonics.layout import Fibre, Port
from yeeflow.photonics.scene import optics
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.guide_window import guide_window
from yeeflow.photonics.scene.problems import choices, refused
from yeeflow.photonics.scene.sampling import solids_at
from yeeflow.photonics.scene.solids import Site
from yeeflow.photonics.scene.waves import electric_axis, tilt_axis
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, sorted_axes

STRAIGHT_CELLS = 10  # between a port and the absorbing layers, for its source
BEAM_RADII = 2.6  # the field there is 1e-3 of its peak
INSIDE_UM = 2e-3


@dataclass(frozen=True, eq=False)
class Placed:
    """A port in the Scene's coordinates. `window` is [axis, low or high], and may be infinite."""

    name: str
    path: str
    axis: int
    sign: int
    center_um: Floats
    window: Floats
    modes: tuple[str, ...]
    lead_um: float
    thickness_axis: int
    fibre: Fibre | None = None

    @property
    def position_um(self) -> float:
        return float(self.center_um[self.axis])

    def solved(self, draft: Draft) -> "Placed":
        """Itself, or the image that stands for it if mirrors leave it out."""
        signs = np.array([-1 if draft.mirror(a) and self.center_um[a] < 0 else 1 for a in range(3)])
        if (signs > 0).all():
            return self
        window = np.sort(self.window * signs[:, None], axis=1)
        sign = self.sign * int(signs[self.axis])
        return replace(self, center_um=self.center_um * signs, window=window, sign=sign)

    def on_mesh(self, interior: Floats, origin_um: Floats, dimensions: int) -> Port:
        """A port in the half that a mirror leaves out keeps its whole window."""
        across = list(sorted_axes(self.axis))
        window = np.clip(self.window, interior[:, :1], interior[:, 1:])
        left_out = self.center_um < interior[:, 0] - 1e-9
        image = np.clip(-self.window[:, ::-1], interior[:, :1], interior[:, 1:])
        window[left_out] = -image[left_out, ::-1]
        window[dimensions:] = interior[dimensions:]
        low, high = (window[across] - origin_um[across, None]).T
        centre = (self.center_um - origin_um).tolist()
        return Port(
            name=self.name,
            axis=self.axis,
            position_um=centre[self.axis],
            outward="+" if self.sign > 0 else "-",
            center_um=(float(low[0] + high[0]) / 2, float(low[1] + high[1]) / 2),
            size_um=(float(high[0] - low[0]), float(high[1] - low[1])),
            modes=self.modes,
            thickness_axis=self.thickness_axis,
            fibre=self.fibre,
            guide_center_um=(centre[across[0]], centre[across[1]]),
        )


def place_ports(draft: Draft) -> list[Placed]:
    listed = [(f"ports[{i}]", port) for i, port in enumerate(draft.scene.ports)]
    drawn = [] if listed else [site for site in draft.sites if site.modes]
    short = [site.name.rpartition(".")[2] for site in drawn]
    for site, name in zip(drawn, short, strict=True):
        name = name if short.count(name) == 1 else site.name
        port = optics.Port.model_construct(name=name, at=site.name, modes=site.modes)
        listed.append((f"The port {site.name}", port))
    placed = [_port(draft, port, path) for path, port in listed]
    pairs = zip(placed, listed, strict=True)
    placed = [each if port.size else _apart(each, placed) for each, (_, port) in pairs]
    for i, source in enumerate(draft.scene.sources):
        if source.type == "gaussian_beam":
            placed.append(_beam(draft, source, f"sources[{i}]"))
    return placed


def _port(draft: Draft, port: optics.Port, path: str) -> Placed:
    if port.at:
        site = _site(draft, port.at, f"{path}.at")
        centre, outward = np.array(site.center_um), _direction(site, path)
    else:
        centre, outward = np.array(port.center), str(port.outward)
    centre[draft.dimensions :] = 0
    axis, sign = draft.varying(outward[1], f"{path}.outward"), int(f"{outward[0]}1")
    thickness = AXES.index(port.thickness_axis) if port.thickness_axis else sorted_axes(axis)[1]
    if thickness == axis:
        raise refused("scene-invalid", f"{path}.thickness_axis", "is the port's own axis")
    inside = centre - sign * INSIDE_UM * np.eye(3)[axis]
    (core,) = solids_at(draft.solids, inside[None])
    medium = core.medium if core else draft.background
    wavelength_um = min(draft.palette.wavelength_um(medium), draft.wavelength_um)
    if draft.palette.is_metal(medium):
        wavelength_um = draft.wavelength_um
    placed = Placed(
        port.name, path, axis, sign, centre, np.array([centre, centre]).T, port.modes,
        STRAIGHT_CELLS * wavelength_um / draft.coarsest, thickness,
    )  # fmt: skip
    if fibre := port.fibre:
        lean = tilt_axis(axis, fibre.toward, path)
        is_p = electric_axis(axis, lean, fibre.polarization, path) == lean
        beam = Fibre(fibre.diameter / 2, fibre.angle, lean, "p" if is_p else "s", fibre.focus)
        placed = replace(placed, fibre=beam, modes=("fibre",))
        rayleigh_um = math.pi * beam.waist_um**2 / draft.longest_wavelength_um
        reach = BEAM_RADII * beam.waist_um * math.hypot(1, beam.focus_um / rayleigh_um)
        reach = reach / math.cos(beam.angle_rad) + placed.lead_um * abs(math.tan(beam.angle_rad))
        window = np.add.outer(centre, [-reach, reach])
    else:
        window = guide_window(draft, core, centre, inside, axis, port.modes)
    if port.size:
        window = centre[:, None] + np.multiply.outer(port.size, [-0.5, 0.5])
        if not all(port.size[a] for a in sorted_axes(axis)):
            raise refused("scene-invalid", f"{path}.size", "leaves the window no area")
    window[axis] = centre[axis]
    return replace(placed, window=window)


def _beam(draft: Draft, beam: optics.GaussianBeam, path: str) -> Placed:
    """A beam is the incoming wave of a fibre port, which leans the other way."""
    fibre = optics.Fibre.model_construct(
        diameter=2 * beam.waist,
        angle=-beam.angle,
        toward=beam.toward,
        polarization=beam.polarization,
        focus=beam.focus,
    )
    outward = ("+" if beam.direction[0] == "-" else "-") + beam.direction[1]
    port = optics.Port.model_construct(
        name=beam.name, center=beam.center, outward=outward, fibre=fibre
    )
    return _port(draft, port, path)


def _site(draft: Draft, name: str, path: str) -> Site:
    found = [site for site in draft.sites if site.name == name]
    if len(found) != 1:
        problem = (
            f"is {name[:80]!r}, but {len(found) or 'no'} path ends or GDS ports have that name"
        )
        raise refused("unknown-name", path, problem, choices(name, [s.name for s in draft.sites]))
    return found[0]


def _direction(site: Site, path: str) -> str:
    quarters = site.heading_rad / (math.pi / 2)
    if abs(quarters - round(quarters)) > 1e-7:
        problem = f"faces {math.degrees(site.heading_rad) % 360:.6g}°, which is along no axis"
        fix = f"Bend the guide at {site.name} so that it ends along {' or '.join(AXES[:2])}."
        raise refused("scene-invalid", path, problem, fix)
    return ("+x", "+y", "-x", "-y")[round(quarters) % 4]


def _apart(port: Placed, ports: list[Placed]) -> Placed:
    """The window stops halfway to a port beside it."""
    window = port.window.copy()
    for other in ports:
        step = other.center_um - port.center_um
        beside = (other.axis, other.sign) == (port.axis, port.sign) and not (
            port.fibre or other.fibre
        )
        if beside and abs(step[port.axis]) < port.lead_um:
            step[port.axis] = 0
            axis = int(np.abs(step).argmax())
            halfway = port.center_um[axis] + step[axis] / 2
            if step[axis] > 0:
                window[axis, 1] = min(window[axis, 1], halfway)
            elif step[axis] < 0:
                window[axis, 0] = max(window[axis, 0], halfway)
    return replace(port, window=window)
