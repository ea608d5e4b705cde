"""A study of your own function of the cell size, judged by your own function of a Result.

How much light does a silicon film on glass reflect, averaged over the C band?
"""

import yeeflow as yf

FREQS_HZ = [191e12, 192e12, 193e12, 194e12, 195e12, 196e12]
PML_UM = 0.5


def film_on_glass(dl_um: float) -> dict:
    """Every length is in µm, the layers' too: only the mesh may depend on `dl_um`."""

    def layer(low_um: float, high_um: float, index: float) -> dict:
        centre, size = [0, 0, (low_um + high_um) / 2], [9, 9, high_um - low_um]
        box = {"type": "box", "center_um": centre, "size_um": size}
        return {"geometry": box, "medium": {"permittivity": index**2}}

    pulse = {"type": "gaussian_pulse", "freq0_hz": 193.5e12, "fwidth_hz": 20e12}
    wave = {"axis": "z", "direction": "+", "position_um": 1.0, "polarization": "Ex"}
    plane = {"axis": "z", "position_um": 0.75, "freqs_hz": FREQS_HZ}
    return {
        "size_um": [dl_um, dl_um, 2.4],
        "grid": {"type": "uniform", "dl_um": dl_um},
        "run": {"run_time_s": 4e-13},
        "pml_num_layers": round(PML_UM / dl_um),
        "boundaries": {"x": "periodic", "y": "periodic", "z": "pml"},
        "structures": [layer(1.3, 1.42, 3.48), layer(1.42, 9, 1.444)],
        "sources": [{"type": "plane_wave", **wave, "source_time": pulse}],
        "monitors": [{"type": "flux", "name": "R", **plane}],
    }


def mean_reflectance(result: yf.Result) -> float:
    return float((-result["R"].flux / result["R"].launched).mean())


if __name__ == "__main__":
    evidence = yf.converge(film_on_glass, mean_reflectance, atol=5e-3, output_dir="runs/film")
    print(evidence.verdict)
    print(evidence.sentence)
