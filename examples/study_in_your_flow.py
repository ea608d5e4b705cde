"""A study as a subflow of your own Prefect flow, on whichever Prefect server you use.

Does a coating let 99% of the light into dense glass, beyond numerical doubt?
"""

from prefect import flow, task

from yeeflow.flows import study_flow

TRANSMISSION = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident", "freq_hz": 193e12}


@task
def coated_glass(coating_um: float) -> dict:
    middle = [0, 0, 1.0 - coating_um / 2]
    coating = {"type": "box", "center_um": middle, "size_um": [9, 9, coating_um]}
    glass = {"type": "box", "center_um": [0, 0, 3.0], "size_um": [9, 9, 4.0]}
    pulse = {"type": "gaussian_pulse", "freq0_hz": 193e12, "fwidth_hz": 30e12}
    wave = {"axis": "z", "direction": "+", "position_um": 0.4, "polarization": "Ex"}
    plane = {"axis": "z", "position_um": 1.5, "freqs_hz": [193e12]}
    return {
        "size_um": [0.02, 0.02, 2.0],
        "grid": {"type": "uniform", "dl_um": 0.02},
        "run": {"run_time_s": 2e-13},
        "boundaries": {"x": "periodic", "y": "periodic", "z": "pml"},
        "structures": [
            {"geometry": glass, "medium": {"permittivity": 3.1}},
            {"geometry": coating, "medium": {"permittivity": 1.9}},
        ],
        "sources": [{"type": "plane_wave", **wave, "source_time": pulse}],
        "monitors": [{"type": "flux", "name": "T", **plane}],
    }


@flow
def check_coating(coating_um: float = 0.28, required: float = 0.99) -> None:
    study = study_flow(coated_glass(coating_um), TRANSMISSION, "runs/coating", atol=2e-3)
    print(study["sentence"])
    surely = study["converged"] and study["value"] - study["uncertainty"] >= required
    print("The coating passes." if surely else "The coating is not shown to pass.")


if __name__ == "__main__":
    check_coating()
