"""Seeded problems with exact answers. Each gives a spec for any cell size, as a user would."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from benchmarks.studies import exact

C0_UM = 299792458e6
FAR = 50.0
Item = dict[str, Any]
Rng = np.random.Generator


@dataclass(frozen=True)
class Problem:
    """Items are placed in the interior, whose low corner is their origin. Flat axes have size 0."""

    family: str
    interior_um: tuple[float, float, float]
    boundaries: tuple[str, str, str]
    wavelength_um: float  # the shortest in any medium
    structures: list[Item]
    source: Item
    monitors: list[Item]
    metric: Item
    exact: Any  # of a 2D cross-section, per µm of thickness
    run_time_s: float
    smooth: bool = False
    symmetry: tuple[int, int, int] = (0, 0, 0)
    layers: int = 12
    flaw: str = field(default="none")

    def cell_um(self, cells_per_wavelength: float) -> float:
        """Near the wanted size, and dividing the period or the distance between walls."""
        wanted = self.wavelength_um / cells_per_wavelength
        rigid = [
            s for s, b in zip(self.interior_um, self.boundaries, strict=True) if s and b != "pml"
        ]
        common = math.gcd(*(round(size * 1e6) for size in rigid)) / 1e6
        return common / max(1, round(common / wanted)) if common else wanted

    def spec(self, dl_um: float) -> Item:
        thick = [self.layers * dl_um * (b == "pml") for b in self.boundaries]
        low = [t * (not mirror) for t, mirror in zip(thick, self.symmetry, strict=True)]

        def placed(item: Item) -> Item:
            axes, item = [0, 1, 2], dict(item)
            if "position_um" in item:
                along = "xyz".index(item["axis"])
                item["position_um"] += low[along]
                axes = [(along + 1) % 3, (along + 2) % 3]
            if "center_um" in item:
                item["center_um"] = [
                    x + low[a] for x, a in zip(item["center_um"], axes, strict=True)
                ]
            return item

        return {
            "size_um": [max(sum(s), dl_um) for s in zip(self.interior_um, thick, low, strict=True)],
            "grid": {"type": "uniform", "dl_um": dl_um},
            "run": {"run_time_s": self.run_time_s},
            "pml_num_layers": self.layers,
            "subpixel": True,
            "subpixel_method": "tensor_full",
            "placement": "exact",
            "structures": [s | {"geometry": placed(s["geometry"])} for s in self.structures],
            "boundaries": dict(zip("xyz", self.boundaries, strict=True)),
            "symmetry": self.symmetry,
            "sources": [placed(self.source)],
            "monitors": [placed(monitor) for monitor in self.monitors],
        }

    def answer(self, dl_um: float) -> np.ndarray:
        per_length = self.metric.get("normalize") == "intensity" and not all(self.interior_um)
        return np.ravel(self.exact) * (dl_um if per_length else 1)


def _pulse(freq_hz: float, width: float = 0.15) -> Item:
    return {"type": "gaussian_pulse", "freq0_hz": freq_hz, "fwidth_hz": width * freq_hz}


def _k0(freq_hz: float) -> float:
    return math.tau * freq_hz / C0_UM


def _freqs(rng: Rng, centre_hz: float) -> list[float]:
    """One problem in four asks for a spectrum."""
    return (centre_hz * np.linspace(0.94, 1.06, 7)).tolist() if rng.random() < 0.25 else [centre_hz]


def _box(centre: list[float], size: list[float], medium: Item) -> Item:
    return {"geometry": {"type": "box", "center_um": centre, "size_um": size}, "medium": medium}


def _slabs(layers: list[tuple[Item, float]], start_um: float) -> list[Item]:
    ends = start_um + np.cumsum([thickness for _, thickness in layers])
    return [
        _box([0, 0, float(end - thickness / 2)], [FAR, FAR, thickness], medium)
        for (medium, thickness), end in zip(layers, ends, strict=True)
    ]


def _lit_from_below(
    family: str, height_um: float, freqs: list[float], index: float, polarization: str, **rest: Any
) -> Problem:
    """The structure starts at z = 0.8, with 0.6 µm of vacuum above it."""
    centre_hz, reflect = float(np.mean(freqs)), rest.pop("reflect", False)
    wave = {"axis": "z", "direction": "+", "position_um": 0.4, "polarization": polarization}
    plane = {"axis": "z", "position_um": 0.15 if reflect else height_um + 1.2, "freqs_hz": freqs}
    return Problem(
        family=family,
        interior_um=(rest.pop("period_um", 0), 0, height_um + 1.4),
        boundaries=("periodic", "periodic", "pml"),
        wavelength_um=C0_UM / freqs[-1] / index,
        source={
            "type": "plane_wave",
            **wave,
            "source_time": _pulse(centre_hz, rest.pop("width", 0.15)),
        },
        monitors=[{"type": "flux", "name": "P", **plane}],
        metric={"kind": "flux", "terms": {"P": -1 if reflect else 1}, "normalize": "incident"},
        **rest,
    )


def _stack(
    family: str, layers: list[tuple[float, float]], freqs: list[float], reflect: bool
) -> Problem:
    return _lit_from_below(
        family,
        sum(thickness for _, thickness in layers),
        freqs,
        max(eps for eps, _ in layers) ** 0.5,
        "Ex",
        reflect=reflect,
        structures=_slabs([({"permittivity": eps}, t) for eps, t in layers], 0.8),
        exact=[exact.stack(layers, _k0(f))[not reflect] for f in freqs],
        run_time_s=4e-12,
        smooth=True,
    )


def layers(rng: Rng) -> Problem:
    stack = [(rng.uniform(1.5, 12), rng.uniform(0.08, 0.5)) for _ in range(rng.integers(1, 6))]
    return _stack("layers", stack, _freqs(rng, rng.uniform(1.7e14, 2.4e14)), rng.random() < 0.4)


def resonant_layers(rng: Rng) -> Problem:
    """A Fabry-Perot filter, read on the flank of its peak."""
    freq_hz, high, low = rng.uniform(1.7e14, 2.4e14), rng.uniform(4, 7), rng.uniform(1.8, 2.4)
    pair = [(eps, C0_UM / freq_hz / 4 / eps**0.5) for eps in (high, low)]
    half = pair * int(rng.integers(2, 4))
    return _stack("resonant layers", half + half[::-1], [freq_hz * rng.uniform(0.98, 1.02)], False)


def _drude(rng: Rng, plasma_hz: float, damping: float) -> Item:
    pole = {"plasma_frequency_hz": plasma_hz, "linewidth_hz": plasma_hz * damping}
    return {"permittivity": rng.uniform(1.5, 5), "drude": [pole]}


def _drude_eps(medium: Item, f: float) -> complex:
    plasma_hz, linewidth_hz = medium["drude"][0].values()
    return complex(medium["permittivity"] - plasma_hz**2 / (f**2 + 1j * linewidth_hz * f))


def metal_film(rng: Rng) -> Problem:
    metal = _drude(rng, rng.uniform(1.2e15, 2.2e15), rng.uniform(0.005, 0.03))
    freqs, film_um = _freqs(rng, rng.uniform(3e14, 5e14)), rng.uniform(0.015, 0.05)
    eps, coat_um, reflect = rng.uniform(2, 5), rng.uniform(0.05, 0.2), rng.random() < 0.4
    stacks = {f: [(_drude_eps(metal, f), film_um), (eps, coat_um)] for f in freqs}
    return _lit_from_below(
        "metal film",
        film_um + coat_um,
        freqs,
        max(abs(_drude_eps(metal, freqs[-1])), eps) ** 0.5,
        "Ex",
        reflect=reflect,
        structures=_slabs([(metal, film_um), ({"permittivity": eps}, coat_um)], 0.8),
        exact=[exact.stack(stack, _k0(f))[not reflect] for f, stack in stacks.items()],
        run_time_s=1e-12,
        smooth=True,
    )


def grating(rng: Rng) -> Problem:
    eps, period, fill = rng.uniform(2, 5), round(rng.uniform(0.45, 0.85), 3), rng.uniform(0.3, 0.7)
    height, e_along, freqs = rng.uniform(0.15, 0.5), rng.random() < 0.5, _freqs(rng, 2e14)
    centre = [period / 2 + rng.uniform(-0.1, 0.1) * period, 0, 0.8 + height / 2]
    return _lit_from_below(
        "grating",
        height,
        freqs,
        eps**0.5,
        "Ey" if e_along else "Ex",
        period_um=period,
        width=0.1,
        structures=[_box(centre, [fill * period, FAR, height], {"permittivity": eps})],
        exact=[exact.grating(eps, period, fill, height, _k0(f), e_along) for f in freqs],
        run_time_s=1e-12,
        smooth=e_along,  # with E across the bars, the field is singular at their corners
    )


def _scatterer(
    family: str, shape: Item, medium: Item, freqs: list[float], polarization: str, **rest: Any
) -> Problem:
    """A wave along x on a round body, whose middle lies on every mirror."""
    radius, symmetry = shape["radius_um"], rest["symmetry"]
    gap, varying = rest.pop("gap_um"), 3 if shape["type"] == "sphere" else 2
    total, closed, edge = radius + gap, radius + 2 * gap, radius + 3 * gap
    centre = [edge * (a < varying and not symmetry[a]) for a in range(3)]
    monitors, terms = [], {}
    for a in range(varying):
        across = [(a + 1) % 3, (a + 2) % 3]
        window = {"center_um": [centre[b] for b in across], "size_um": [2 * closed] * 2}
        for side in (1,) if symmetry[a] else (1, -1):
            name = f"{'xyz'[a]}{side + 1}"
            plane = {"axis": "xyz"[a], "position_um": centre[a] + side * closed, "freqs_hz": freqs}
            monitors.append({"type": "flux", "name": name, **plane, **window})
            terms[name] = side * (1 + abs(symmetry[a]))
    wave = {"axis": "x", "direction": "+", "polarization": polarization, "center_um": centre}
    pulse = _pulse(float(np.mean(freqs)), 0.25)
    return Problem(
        family=family,
        interior_um=tuple((edge + centre[a]) * (a < varying) for a in range(3)),
        boundaries=("pml", "pml", "pml" if varying == 3 else "periodic"),
        structures=[{"geometry": shape | {"center_um": centre}, "medium": medium}],
        source={"type": "tfsf_box", **wave, "size_um": [2 * total] * 3, "source_time": pulse},
        monitors=monitors,
        metric={"kind": "flux", "terms": terms, "normalize": "intensity"},
        run_time_s=5e-13,
        layers=8,
        **rest,
    )


def _rod(radius_um: float) -> Item:
    return {"type": "cylinder", "axis": "z", "radius_um": radius_um, "length_um": FAR}


def cylinder(rng: Rng) -> Problem:
    eps, radius, e_along = rng.uniform(2, 6), rng.uniform(0.15, 0.35), rng.random() < 0.5
    freqs = _freqs(rng, 2e14)
    return _scatterer(
        "cylinder",
        _rod(radius),
        {"permittivity": eps},
        freqs,
        "Ez" if e_along else "Ey",
        symmetry=(0, 1 if e_along else -1, 0),
        gap_um=0.16,
        wavelength_um=C0_UM / freqs[-1] / eps**0.5,
        exact=[exact.cylinder_width(eps, radius, _k0(f), e_along) for f in freqs],
        smooth=True,
    )


def metal_cylinder(rng: Rng) -> Problem:
    metal = _drude(rng, rng.uniform(1.2e15, 2e15), rng.uniform(0.03, 0.1))
    radius, e_along, freq_hz = (
        rng.uniform(0.06, 0.12),
        rng.random() < 0.3,
        rng.uniform(3.5e14, 4.5e14),
    )
    eps = _drude_eps(metal, freq_hz)
    return _scatterer(
        "metal cylinder",
        _rod(radius),
        metal,
        [freq_hz],
        "Ez" if e_along else "Ey",
        symmetry=(0, 1 if e_along else -1, 0),
        gap_um=0.05,
        wavelength_um=C0_UM / freq_hz / max(abs(eps), 4) ** 0.5,
        exact=exact.cylinder_width(eps, radius, _k0(freq_hz), e_along),
    )


def sphere(rng: Rng) -> Problem:
    eps, radius = rng.uniform(2, 4), rng.uniform(0.3, 0.4)
    return _scatterer(
        "sphere",
        {"type": "sphere", "radius_um": radius},
        {"permittivity": eps},
        [2e14],
        "Ey",
        symmetry=(0, -1, 1),
        gap_um=0.16,
        wavelength_um=1.5 / eps**0.5,
        exact=exact.sphere_area(eps, radius, _k0(2e14)),
    )


def _ringing(rng: Rng, freq_hz: float, component: str, places: Any, quantity: str) -> Item:
    near = {"near_hz": freq_hz * rng.uniform(0.996, 1.004), "quantity": quantity}
    dipole = {
        "center_um": places[0],
        "polarization": component,
        "source_time": _pulse(freq_hz, 0.1),
    }
    return {
        "source": {"type": "point_dipole", **dipole},
        "monitors": [
            {"type": "field_time", "name": "P", "center_um": places[1], "fields": [component]}
        ],
        "metric": {"kind": "resonance", "monitor": "P", "field": component, **near},
        "run_time_s": 60 / freq_hz,
        "smooth": True,
    }


def layered_cavity(rng: Rng) -> Problem:
    stack = [
        (rng.uniform(1, 12), round(rng.uniform(0.1, 0.4), 3)) for _ in range(rng.integers(2, 5))
    ]
    freq_hz = exact.walled_stack_mode(stack, int(rng.integers(1, 4))) * C0_UM / math.tau
    length = sum(thickness for _, thickness in stack)
    return Problem(
        family="cavity",
        interior_um=(0, 0, length),
        boundaries=("periodic", "periodic", "pec"),
        wavelength_um=C0_UM / freq_hz / max(eps for eps, _ in stack) ** 0.5,
        structures=_slabs([({"permittivity": eps}, t) for eps, t in stack], 0),
        exact=freq_hz,
        **_ringing(
            rng, freq_hz, "Ex", [[0, 0, 0.09 * length], [0, 0, 0.92 * length]], "frequency_hz"
        ),
    )


def disk(rng: Rng) -> Problem:
    """A quarter of it: the mirrors leave one mode of each pair."""
    eps, m, e_along = rng.uniform(5, 8), int(rng.integers(3, 6)), rng.random() < 0.5
    root = exact.disk_mode(eps, m, e_along)
    radius, even = root.real / _k0(2e14), 1 if e_along else -1
    quantity = "q" if rng.random() < 0.5 else "frequency_hz"
    places = [
        [r * radius * math.cos(a / m), r * radius * math.sin(a / m), 0]
        for r, a in ((0.7, 0.5), (0.75, 3))
    ]
    return Problem(
        family="disk",
        interior_um=(radius + 0.6, radius + 0.6, 0),
        boundaries=("pml", "pml", "periodic"),
        symmetry=(even * (-1) ** m, even, 0),
        wavelength_um=1.5 / eps**0.5,
        structures=[
            {"geometry": _rod(radius) | {"center_um": [0, 0, 0]}, "medium": {"permittivity": eps}}
        ],
        exact=root.real / (-2 * root.imag) if quantity == "q" else 2e14,
        **_ringing(rng, 2e14, "Ez" if e_along else "Hz", places, quantity),
    )


# The share of each kind in 100 problems.
MIX = {
    layers: 22,
    resonant_layers: 8,
    metal_film: 12,
    layered_cavity: 12,
    grating: 15,
    cylinder: 15,
    disk: 10,
    metal_cylinder: 4,
    sphere: 2,
}


def seeded_problem(seed: int, index: int) -> Problem:
    """One in five starts with too short a run, and one in five with too thin a PML."""
    rng = np.random.default_rng([seed, index])
    kinds = [kind for kind, share in MIX.items() for _ in range(share)]
    problem, draw = kinds[index * 37 % len(kinds)](rng), rng.random()
    if draw < 0.2:
        width_s = 1 / (math.tau * problem.source["source_time"]["fwidth_hz"])
        periods = 12 * (problem.metric["kind"] == "resonance")
        short_s = (
            rng.uniform(11, 14) * width_s + periods / problem.source["source_time"]["freq0_hz"]
        )
        return replace(problem, run_time_s=short_s, flaw="short run")
    if draw < 0.4 and "pml" in problem.boundaries:
        return replace(problem, layers=4, flaw="thin PML")
    return problem
