"""Warnings about a Scene that will run, but may not be the device that its author meant."""

from collections.abc import Iterator, Sequence

import numpy as np

from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.ports import Placed
from yeeflow.photonics.scene.sampling import media_at
from yeeflow.photonics.scene.solids import Solid
from yeeflow.photonics.scene.waves import Launch
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import Issue, issue

SAMPLES = 2000
MOST_SOLIDS = 2000  # sampling costs a pass over the points for each


def mirror_issues(draft: Draft, interior: Floats) -> Iterator[Issue]:
    for axis in filter(draft.mirror, draft.axes):
        name = AXES[axis]
        for i, source in enumerate(draft.scene.sources):
            if source.type == "dipole" and source.center[axis] > 1e-9:
                message = (
                    f"The mirror at {name} = 0 gives sources[{i}] an image, which radiates too."
                )
                yield issue("scene-note", message, path=f"sources[{i}]")
        if not 0 < len(draft.solids) <= MOST_SOLIDS:
            continue
        reach = np.abs(interior).max(axis=1, keepdims=True)
        boxes = np.clip(draft.bounds, -reach, reach)
        rng = np.random.default_rng(0)
        chosen = boxes[np.arange(2 * SAMPLES) % len(boxes)]
        points = rng.uniform(chosen[..., 0], chosen[..., 1])
        here, there = (
            media_at(draft.solids, draft.background, at)
            for at in (points, points * (1 - 2 * np.eye(3)[axis]))
        )
        differ = np.array([a is not b and a != b for a, b in zip(here, there, strict=True)])
        if differ.sum() > 2:  # a polygon and its image may round a vertex differently
            place = ", ".join(f"{x:.4g}" for x in points[differ][0, : draft.dimensions])
            message = (
                f"The Scene differs from its image in {name} = 0, as at ({place}) µm. "
                f"Only the side {name} > 0 is solved, and stands for both."
            )
            yield issue("scene-not-symmetric", message, path=f"mirrors.{name}")


def port_issues(
    draft: Draft, solids: Sequence[Solid], ports: list[Placed], interior: Floats
) -> Iterator[Issue]:
    """`solids` have been carried on through the layers."""
    if len(solids) > MOST_SOLIDS:
        return
    for port in (each.solved(draft) for each in ports):
        window = np.clip(port.window, interior[:, :1], interior[:, 1:])
        plane = np.random.default_rng(0).uniform(window[:, 0], window[:, 1], (SAMPLES // 4, 3))
        edge_um = interior[port.axis, int(port.sign > 0)]
        places = np.linspace(port.position_um + 2e-3 * port.sign, edge_um, 8)
        points = np.tile(plane, (len(places), 1, 1))
        points[..., port.axis] = places[:, None]
        media = media_at(solids, draft.background, points.reshape(-1, 3))
        first = media[: len(plane)] * len(places)
        changed = np.array([a is not b and a != b for a, b in zip(media, first, strict=True)])
        if changed.sum() > 2:
            place = places[changed.argmax() // len(plane)]
            message = (
                f"Behind the port {port.name}, by {AXES[port.axis]} = {place:.4g} µm, the "
                "cross-section changes, so light that has left may come back."
            )
            yield issue("port-not-straight", message, path=port.path)


def launch_notes(draft: Draft, launches: list[Launch]) -> Iterator[Issue]:
    for launch in launches:
        low_hz, high_hz = draft.palette.band_hz
        if launch.boxed:
            ranges = (
                f"{AXES[a]} from {launch.region[a, 0]:.4g} to {launch.region[a, 1]:.4g}"
                for a in draft.axes
            )
            message = (
                f"The plane wave exists only in the box with {', '.join(ranges)} µm. Monitors "
                "outside it see the scattered field alone."
            )
            yield issue("scene-note", message, path=launch.path)
        elif launch.wave.angle and low_hz < high_hz:
            sines = (
                np.sin(launch.wave.angle) * draft.palette.middle_hz / np.array([low_hz, high_hz])
            )
            first, last = np.degrees(np.arcsin(sines.clip(-1, 1)))
            message = (
                f"One run fixes the Bloch vector, so the angle goes from {first:.3g}° "
                f"to {last:.3g}° over the band."
            )
            fix = "A metric holds the angle fixed, with one run for each frequency."
            yield issue("scene-note", message, fix, path=f"{launch.path}.angle")
