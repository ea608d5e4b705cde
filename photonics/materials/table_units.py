"""What the headings of an n,k table mean."""

import re
import unicodedata
from typing import Literal

import numpy as np

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM

Role = Literal["position", "n", "k"]
EV_UM = 1.2398419843  # a photon's energy times its wavelength

# unit -> (spellings, factor, power): the wavelength in µm is factor·value**power
UNITS = {
    "nm": (r"nm|nanomet(?:er|re)s?", 1e-3, 1),
    "um": (r"[uμ]m|microns?|micromet(?:er|re)s?", 1.0, 1),
    "angstrom": (r"å|(?<=[(\[])a(?=[)\]])|[aå]ngstr[oö]ms?", 1e-4, 1),
    "m": (r"m|met(?:er|re)s?", 1e6, 1),
    "mm": (r"mm", 1e3, 1),
    "eV": (r"ev", EV_UM, -1),
    "THz": (r"thz", C0 / UM / 1e12, -1),
    "Hz": (r"hz", C0 / UM, -1),
    "1/cm": (r"1/cm|cm\^?[-−]1", 1e4, -1),
}
# These are not lengths, and may count cycles or radians.
_INVERSE_LENGTH = r"/\s*[numμ]?m\b|\b[numμ]?m\s*(?:\^|\*\*)?[({]?[-−]1"
_WAVELENGTH = r"wave ?length|lambda|λ|wl|wvl|lam\b"
_POSITION = rf"{_WAVELENGTH}|energy|freq|wave ?number"


def units_in(text: str) -> list[str]:
    plain = re.sub(_INVERSE_LENGTH, " ", _plain(text))
    return [u for u, (words, *_) in UNITS.items() if re.search(rf"(?<!\w)(?:{words})(?!\w)", plain)]


def role_of(heading: str) -> Role | None:
    plain = _plain(heading)
    if re.search("eps|ε|permittivity|dielectric|absorption|alpha|error|group", plain):
        return None
    if re.search(_POSITION, plain) or units_in(heading):
        return "position"
    if re.search(r"\b[kκ]\b|kappa|extinction|\bim\b|imag", plain):
        return "k"
    return "n" if re.search(r"\bn\b|index|\bre\b|real", plain) else None


def evident_unit(heading: str, values: Floats) -> str | None:
    """The unit of a column that is called a wavelength, if only one makes it light."""
    if re.search(_WAVELENGTH, _plain(heading)):
        low, high = values.min(), values.max()
        if low >= 0.1 and high <= 30:
            return "um"
        if 150 <= low < 1900:  # in ångströms this would be vacuum ultraviolet
            return "nm"
        if low >= 1e-7 and high <= 3e-5:
            return "m"
    return None


def to_um(values: Floats, unit: str) -> Floats:
    _, factor, power = UNITS[unit]
    with np.errstate(all="ignore"):
        return np.asarray(factor * values ** float(power))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
