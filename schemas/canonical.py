"""The one text that stands for a Simulation, and its digest."""

import hashlib
from typing import Any

from pydantic_core import to_json

from yeeflow.schemas.wire import Simulation

DEFAULT_DFT_SHUTOFF = 1e-4
_ONLY_IF_GIVEN = {
    *(key for key in Simulation.model_fields if key.startswith(("pml_", "absorber_"))),
    *("subpixel", "subpixel_method", "field_precision", "dft_precision", "placement"),
}


def canonical_document(sim: Simulation) -> dict[str, Any]:
    """The JSON object of the canonical text."""
    given = sim.model_fields_set | ({"subpixel_method"} if sim.subpixel else set())
    document = sim.model_dump(mode="json", exclude_none=True, exclude=_ONLY_IF_GIVEN - given)
    if not any(sim.symmetry):
        del document["symmetry"]
    if "shutoff" not in sim.run.model_fields_set:
        del document["run"]["shutoff"]
    if sim.run.dft_shutoff == 0:
        del document["run"]["dft_shutoff"]
    for structure in document["structures"]:
        for key in ("poles", "drude", "pec"):
            if not structure["medium"].get(key):
                structure["medium"].pop(key, None)
    return document


def canonical_text(sim: Simulation) -> str:
    """The canonical text with its closing newline: exactly what `digest` covers."""
    return _text(canonical_document(sim))


def digest(sim: Simulation) -> str:
    return text_digest(canonical_text(sim))


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def for_execution(sim: Simulation) -> Simulation:
    """The Simulation that is solved: `dft_shutoff` takes its default where that applies."""
    if sim.run.dft_shutoff is not None or not _default_applies(sim):
        return sim
    run = sim.run.model_copy(update={"dft_shutoff": DEFAULT_DFT_SHUTOFF})
    return sim.model_copy(update={"run": run})


def execution_text(sim: Simulation) -> str:
    """The text of sim.json. A `dft_shutoff` of 0 stays where a reload would turn it on."""
    document = canonical_document(sim)
    if _default_applies(sim):
        document["run"]["dft_shutoff"] = for_execution(sim).run.dft_shutoff
    return _text(document)


def _default_applies(sim: Simulation) -> bool:
    return sim.run.shutoff > 0 and bool(sim.frequency_monitors)


def _text(document: dict[str, Any]) -> str:
    # pydantic spells floats as the format does (0.00001, 1e-6, 1e+16); json.dumps does not.
    return to_json(document, indent=2).decode() + "\n"
