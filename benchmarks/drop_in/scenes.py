"""Three scenes with exact answers, written for PhotonHub's client. It needs no yeeflow."""

import importlib.util
import sys

import numpy as np
import photonhub as ph

C0, ETA0 = 299792458.0, 376.730313
FREQS_HZ = np.linspace(180e12, 220e12, 5)
PULSE = ph.GaussianPulse(freq0_hz=200e12, fwidth_hz=40e12)


def refuse_the_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise RuntimeError(f"The client must run locally, but it called {event}.")


def report(what, error, limit):
    print(f"{what}: {float(error):.1e} (limit {limit:g})", flush=True)
    assert error < limit


def dipole():
    """Ez on the equator against Hertz's solution, near field and phase included."""
    dl_um, distance_um = 0.05, 0.6
    sim = ph.Simulation(
        size_um=(3.0, 2.4, 2.4),
        grid=ph.UniformMesh(dl_um=dl_um),
        run=ph.RunSpec(run_time_s=1e-13),
        sources=[ph.PointDipole(center_um=(1.2, 1.2, 1.225), polarization="Ez", source_time=PULSE)],
        monitors=[
            ph.TimeMonitor(name="probe", center_um=(1.8, 1.2, 1.225), fields=["Ez"]),
            ph.ProfileMonitor(
                name="phasor",
                center_um=(1.2 + distance_um + dl_um / 4, 1.2 + dl_um / 4, 1.225),
                size_um=(0, 0, 0),
                fields=["Ez"],
                freqs_hz=FREQS_HZ,
            ),
            ph.SnapshotMonitor(name="final", fields=["Ez"]),
        ],
    )
    data = ph.run_local(sim, output_dir="dipole", quiet=True)
    k, r, moment = 2 * np.pi * FREQS_HZ / C0, distance_um * 1e-6, (dl_um * 1e-6) ** 3
    far = 1j * ETA0 * k * moment * np.exp(1j * k * r) / (4 * np.pi * r)
    exact = far * (1 + 1j / (k * r) - 1 / (k * r) ** 2)
    report(
        "Dipole, relative error of Ez", abs(data["phasor"].values.ravel() / exact - 1).max(), 0.02
    )
    last = data["probe"].isel(t=-1).item()
    at_probe = data["final"].sel(x=1.8, y=1.2, z=1.21, method="nearest").item()
    report("Dipole, last snapshot against the probe", abs(at_probe / last - 1), 1e-6)


def slab():
    """Transmittance against Airy's formula, with an empty run as the reference."""
    index, thickness_um = 2.0, 0.25
    film = ph.Structure(
        geometry=ph.Box(center_um=(0, 0, 1.0), size_um=(1, 1, thickness_um)),
        medium=ph.Medium(permittivity=index**2),
    )

    def flux(folder, structures):
        wave = {"axis": "z", "direction": "+", "position_um": 0.4, "polarization": "Ex"}
        sim = ph.Simulation(
            size_um=(0.04, 0.04, 2.0),
            grid=ph.UniformMesh(dl_um=0.01),
            run=ph.RunSpec(run_time_s=3e-13),
            boundaries=ph.Boundaries(x="periodic", y="periodic", z="pml"),
            subpixel=True,
            structures=structures,
            sources=[ph.PlaneWave(**wave, source_time=PULSE)],
            monitors=[ph.PowerMonitor(name="T", axis="z", position_um=1.6, freqs_hz=FREQS_HZ)],
        )
        return ph.run_local(sim, output_dir=folder, quiet=True)["T"].values

    phase = 2 * np.pi * index * thickness_um * 1e-6 * FREQS_HZ / C0
    exact = 1 / (1 + ((index - 1 / index) / 2 * np.sin(phase)) ** 2)
    error = abs(flux("slab", [film]) / flux("empty", []) - exact).max()
    report("Slab, error of the transmittance", error, 2e-3)


def waveguide():
    """A straight silicon wire passes everything."""
    silicon = ph.Medium(permittivity=3.48**2)
    wire = ph.Box(center_um=(0, 0, 0), size_um=(2.0, 0.5, 0.22))
    section = {"axis": "x", "width_um": 0.5, "thickness_um": 0.22, "medium": silicon}
    sim = ph.Simulation(
        structures=[ph.Structure(geometry=wire, medium=silicon)],
        background=ph.Background(permittivity=1.444**2),
        ports=[
            ph.Port(name="in", center_um=(-0.8, 0, 0), **section),
            ph.Port(name="out", center_um=(0.8, 0, 0), **section),
        ],
        source="in",
        wlens_um=[1.5, 1.55, 1.6],
        domain=ph.Domain(),
        mesh=ph.Mesh(cells_per_wlen=12),
    )
    data = ph.run_local(sim, output_dir="waveguide", quiet=True)
    report("Waveguide, transmission less 1", abs(data.transmission("out") - 1).max(), 0.01)
    report("Waveguide, reflection", data.reflection().max(), 1e-3)


if __name__ == "__main__":
    assert importlib.util.find_spec("yeeflow") is None
    sys.addaudithook(refuse_the_network)
    print(f"photonhub {ph.__version__} on {ph.find_solver()}", flush=True)
    dipole()
    slab()
    waveguide()
