"""The samples of each stored format. Add one for each new version; never rewrite one."""

import shutil
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"
TRANSMITTANCE = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}


def sample(name, parent):
    """A copy that a test may damage."""
    if (SAMPLES / name).is_dir():
        return Path(shutil.copytree(SAMPLES / name, parent / name))
    shutil.unpack_archive(SAMPLES / f"{name}.zip", parent / name)
    return parent / name
