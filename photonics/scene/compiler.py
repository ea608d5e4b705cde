"""Lays a Scene out: solids, domain, mesh, sources and monitors, in that order."""

import math
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.refinement import Refinement
from yeeflow.photonics.scene.domain import extended, interior_of, with_images
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.findings import launch_notes, mirror_issues, port_issues
from yeeflow.photonics.scene.frame import Frame
from yeeflow.photonics.scene.mesh import boundaries_of, mesh_for
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.monitors import monitors_of
from yeeflow.photonics.scene.needs import needs_of
from yeeflow.photonics.scene.port_names import driven_port, symmetries_of
from yeeflow.photonics.scene.ports import Placed, place_ports
from yeeflow.photonics.scene.problems import placed_at, refused
from yeeflow.photonics.scene.solids import structures_of
from yeeflow.photonics.scene.sources import sources_of
from yeeflow.photonics.scene.timing import courant_for, pulse_for, run_for
from yeeflow.photonics.scene.waves import Launch, launches_of
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import EPS0
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import GaussianPulse

THIN_UM = 1e-3  # a one-cell axis with a Bloch vector, whose derivative must be exact
PML_ALPHA = 2e-5  # of eps0·ω, as the format's default is in the near infrared


def compile_scene(scene: Scene, rung: Refinement | None = None, density: float = 1.0) -> Layout:
    """On its own mesh, or as a rung of a study whose base mesh is `density` times the usual.

    Raises YeeflowError `spec-rejected`, with issues at the Scene's own paths.
    """
    with placed_at(None):
        draft = Draft.of(scene)
        if scene.effective_index:
            from yeeflow.photonics.scene.effective_index import reduced

            draft = reduced(draft)
    launches = launches_of(draft)
    ports = place_ports(draft)
    interior = interior_of(draft, ports, launches)
    draft = with_images(draft, interior)
    for launch in launches:
        medium = launch.medium(draft)
        draft = draft.with_medium(medium, draft.palette.constant(medium, "a plane wave's medium"))
    media = {draft.background, *(solid.medium for solid in draft.solids)}
    fits = draft.palette.fits(media)

    # The mesh must see what will enter the layers, before it is known how far they reach.
    beyond = interior + np.array([-1, 1]) * draft.wavelength_um
    reaching = replace(draft, solids=tuple(extended(draft, ports, interior, beyond)))
    needs = [needs_of(reaching, axis, ports, launches, interior) for axis in draft.axes]
    if rung and rung.materials:
        for medium in media:
            draft = draft.with_medium(medium, draft.palette.strayed(medium, rung.materials > 1))
    bloch_per_um = _bloch_per_um(draft, launches)
    if bloch_per_um[draft.dimensions :].any():
        interior[draft.dimensions :] = -THIN_UM / 2, THIN_UM / 2
    boundaries = boundaries_of(reaching, interior, bloch_per_um)
    mesh = mesh_for(reaching, needs, boundaries, interior, rung, density)

    pulse = pulse_for(draft, launches)
    courant = courant_for(reaching, mesh, launches, bloch_per_um, rung)
    run = run_for(reaching, mesh, pulse, courant, rung)
    empty = mesh.written() | _settings(reaching, bloch_per_um) | {"run": run}
    frame = Frame(draft, mesh, Grid.of(construct(empty)))
    for port in ports:
        frame.point(port.solved(draft).center_um.tolist(), port.path)
    paths, listed = _contents(frame, ports, launches, interior, pulse)
    sim = construct(
        empty | listed | {"background": {"permittivity": draft.background.permittivity}}
    )
    found = [] if rung else [
        *mirror_issues(draft, interior),
        *port_issues(draft, reaching.solids, ports, interior),
        *launch_notes(draft, launches),
    ]  # fmt: skip
    x, y, z = mesh.origin_um.tolist()
    return Layout(
        simulation=sim,
        ports=tuple(
            port.on_mesh(mesh.interior, mesh.origin_um, draft.dimensions) for port in ports
        ),
        port_symmetries=symmetries_of(draft, ports),
        freqs_hz=scene.band,
        pulse=pulse,
        driven=driven_port(draft, ports),
        scene=scene,
        origin_um=(x, y, z),
        fits=fits,
        issues=(*{(i.id, i.message): i for i in draft.palette.issues}.values(), *found),
        scene_paths=paths | {f"ports[{i}]": port.path for i, port in enumerate(ports)},
    )


def _bloch_per_um(draft: Draft, launches: list[Launch]) -> Floats:
    given = np.array(draft.scene.bloch_vector or (0.0, 0.0, 0.0))
    if not launches:
        return given
    needed = launches[0].bloch_per_um(draft, draft.palette.middle_hz)
    if draft.scene.bloch_vector and not np.allclose(given, needed):
        fix = "Leave it out, and give the wave an angle."
        raise refused("scene-invalid", "bloch_vector", "is not that of the plane wave", fix)
    return needed


def _settings(draft: Draft, bloch_per_um: Floats) -> dict[str, Any]:
    curved = draft.dimensions > 1 and any(solid.curved for solid in draft.solids)
    return {
        "placement": "exact",
        "subpixel": True,
        "subpixel_method": "tensor_full" if curved else "tensor",
        "symmetry": [draft.mirror(axis) for axis in range(3)],
        "bloch_k_per_um": bloch_per_um.tolist() if bloch_per_um.any() else None,
        # The format's sigma follows the time step; this one follows each layer's own cells.
        "pml_sigma_max": 0.0,
        "pml_alpha_max": PML_ALPHA * EPS0 * math.tau * draft.palette.middle_hz,
    }


def _contents(
    frame: Frame,
    ports: list[Placed],
    launches: list[Launch],
    interior: Floats,
    pulse: GaussianPulse,
) -> tuple[dict[str, str], dict[str, Any]]:
    """The Scene's path of each entry, and the Simulation's three lists."""
    draft, mesh = frame.draft, frame.mesh
    far = mesh.outer + np.array([-1, 1]) * draft.wavelength_um
    solids = [solid.moved(-mesh.origin_um) for solid in extended(draft, ports, interior, far)]
    near = far - mesh.origin_um[:, None]
    # The absorption metric must see whether a name spans a mirror, however far its parts lie.
    whole = np.array([[-hi if draft.mirror(a) else lo, hi] for a, (lo, hi) in enumerate(near)])
    structures = [
        pair
        for lossy, run in groupby(solids, lambda solid: solid.medium.lossy)
        for pair in structures_of(list(run), whole if lossy else near)
    ]
    entries = {
        "structures": [(solid.path, written) for solid, written in structures],
        "sources": list(sources_of(frame, launches, pulse).items()),
        "monitors": monitors_of(frame),
    }
    paths = {
        f"{key}[{i}]": path for key, pairs in entries.items() for i, (path, _) in enumerate(pairs)
    }
    return paths, {key: [written for _, written in pairs] for key, pairs in entries.items()}
