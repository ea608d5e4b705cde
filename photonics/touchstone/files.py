"""Reading and writing Touchstone 1 and 2, through scikit-rf."""

import io
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.photonics.touchstone.network import MAX_MAGNITUDE, Network
from yeeflow.photonics.user_files import FilePath, read_text
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError

MAX_FILE_BYTES = 64 * 2**20
MAX_PORTS = 256
CODE = "touchstone-unreadable"
# The words of the option line, which come in any order; the first of each is its default.
OPTIONS = (("ghz", "hz", "khz", "mhz", "thz"), ("s", "y", "z", "g", "h"), ("ma", "db", "ri"))
TWO_PORT_NUMBERS = 9  # in a row of data; a row of noise parameters has 5
_UNKNOWN = re.compile(r"^!\s*Not simulated, written as 0:(.*)$", re.MULTILINE)
_TOLERANCE = re.compile(r"^!\s*yeeflow tolerance = (0\.0\d*)\s*$", re.MULTILINE)
_OPTION_LINE = re.compile(r"^[ \t]*#([^!\n]*)", re.MULTILINE)


def write_touchstone(
    stem: FilePath,
    freqs_hz: ArrayLike,
    s: ArrayLike,
    port_names: Sequence[str],
    comment: str = "",
    tolerance: float | None = None,
) -> Path:
    """Write `stem`.sNp from S(frequency, out, in) in exp(-iωt), with NaN where it is unknown.

    `tolerance` is the data's accuracy, below 0.1, which a check of the file takes by default.
    """
    import skrf

    network = Network.of(freqs_hz, s, names=[" ".join(name.split()) for name in port_names])
    notes = ["Phases follow Touchstone's exp(+jwt).", *comment.splitlines()]
    if tolerance:
        notes.append(f"yeeflow tolerance = {np.format_float_positional(tolerance)}")
    if unknown := np.argwhere(np.isnan(network.s).any(axis=0)).tolist():
        notes.append(
            "Not simulated, written as 0:" + "".join(f" {i + 1},{j + 1}" for i, j in unknown)
        )
    frequency = skrf.Frequency.from_f(network.freqs_hz, unit="Hz")
    written = skrf.Network(frequency=frequency, s=np.nan_to_num(network.s), z0=50)
    written.port_names = list(network.names)
    # Readers give a meaning to comments that start with certain words after one space.
    written.comments = "\n".join(f"  {note}" for note in notes)
    path = Path(f"{stem}.s{len(network.names)}p")
    text = written.write_touchstone(path, return_string=True, skrf_comment=False, encoding="UTF-8")
    publish_text(path, str(text))
    return path


def read_touchstone(path: FilePath) -> tuple[Network, float | None]:
    """The network, and the tolerance that the file states, if any."""
    name = Path(path).name
    text = "\n".join(read_text(path, CODE, MAX_FILE_BYTES).splitlines())
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            network = _network(text, name)
    except YeeflowError:
        raise
    except Exception as error:  # the parser fails in many ways, and names no line
        raise _unreadable(name, _fault(text) or f"{str(error)[:200]}") from None
    for pair in re.findall(r"(\d{1,3}),(\d{1,3})", " ".join(_UNKNOWN.findall(text))):
        out, driven = (int(number) for number in pair)
        entry = network.s[:, out - 1 : out, driven - 1 : driven]
        if not entry.any():  # someone may have filled it in since
            entry[:] = np.nan
    stated = _TOLERANCE.search(text)
    return network, float(stated[1]) if stated else None


def _network(text: str, name: str) -> Network:
    from skrf.network import renormalize_s

    counts = re.findall(r"\.[syzgh](\d+)p$", name, re.IGNORECASE)
    counts += re.findall(r"^\s*\[number of ports\]\s*(\d+)", text, re.IGNORECASE | re.MULTILINE)
    if not counts or not all(0 < int(count) <= MAX_PORTS for count in counts):
        raise _unreadable(name, f"its name must end in .sNp, for N from 1 to {MAX_PORTS} ports")
    ports = int(counts[-1])
    text, hz_factor, ohm_factor = _standard_text(text, name)
    data = _parse(text, ports)
    if data.noise is not None and data.noise.shape[1] == TWO_PORT_NUMBERS:
        # Falling frequencies, as a wavelength sweep gives, look like the start of noise data.
        data = _parse(f"[Version] 1.1\n{text}", ports)
    if not len(data.f) or data.frequency_nb not in (None, len(data.f)):
        stated = f", not the {data.frequency_nb} that it states" if data.frequency_nb else ""
        raise _unreadable(name, f"it has {len(data.f)} frequencies{stated}")
    if data.s_flat.shape[1] not in (ports**2, ports * (ports + 1) // 2) or _ragged(text, ports):
        raise _unreadable(name, _fault(text) or f"its rows are not those of {ports} ports")
    s = data.s
    if data.z0.imag.any():
        s = renormalize_s(s, data.z0, data.z0.real, data.s_def or "power")
    sound = (abs(s) < MAX_MAGNITUDE).all(axis=(1, 2)) & np.isfinite(data.z0).all(axis=1)
    sound &= (data.f >= 0) & (data.f < MAX_MAGNITUDE)
    if not sound.all():
        raise _unreadable(name, f"point {sound.argmin() + 1} has a negative frequency, NaN or inf")
    names = [each[:80] or str(i) for i, each in enumerate(data.port_names or [], 1)]
    return Network.of(data.f * hz_factor, s, data.z0.real * ohm_factor, names, "touchstone")


def _parse(text: str, ports: int) -> Any:
    from skrf.io.touchstone import Touchstone  # Network(file) would try to unpickle it

    stream = io.StringIO(text)
    stream.name = f"network.s{ports}p"
    return Touchstone(stream)


def _standard_text(text: str, name: str) -> tuple[str, float, float]:
    """The file in the forms that scikit-rf reads rightly, and factors for its Hz and ohms."""
    option_line = _OPTION_LINE.search(text)
    words = option_line[1].lower().split() if option_line else []
    chosen = [next((word for word in words if word in kind), kind[0]) for kind in OPTIONS]
    ohms = [word for word in words if word not in (*chosen, "r")] or ["50"]
    if not all(map(_is_number, ohms)):
        raise _unreadable(name, f"its option line has the unknown word {max(ohms)[:40]!r}")
    hz_factor = ohm_factor = 1.0
    if chosen[0] == "thz":  # not in the standard, but optical tools write it
        chosen[0], hz_factor = "ghz", 1e3
    if not re.search(r"^\s*\[version\]\s*2", text, re.IGNORECASE | re.MULTILINE):
        if chosen[1] != "s":  # version 1 normalises these, and scikit-rf scales them all as Z
            ohms, ohm_factor = ["1"], float(ohms[0])
    elif re.search(r"\[matrix format\]\s*(lower|upper)", text, re.IGNORECASE):
        # The order means nothing for a triangle, but scikit-rf would lose S21 by it.
        text = re.sub(r"(?i)\[two-port data order\].*", "", text)
        text = re.sub(r"(?i)(?=\[matrix format\])", "[Two-Port Data Order] 12_21\n", text, count=1)
    text = re.sub(r"(?is)\[begin information\].*?(\[end information\]|\Z)", "", text)
    return f"# {' '.join(chosen)} r {' '.join(ohms)}\n{text}", hz_factor, ohm_factor


def _data_lines(text: str) -> list[tuple[int, list[str]]]:
    rows = enumerate((line.partition("!")[0].split() for line in text.split("\n")), 1)
    return [(number, row) for number, row in rows if row and row[0][0] not in "#["]


def _ragged(text: str, ports: int) -> bool:
    """Rows for another count of ports can add up to whole points by chance."""
    if re.search(r"^\s*\[version\]\s*2", text, re.IGNORECASE | re.MULTILINE):
        return False
    held, size = 0, 2 * ports**2 + 1
    for _, row in _data_lines(text):
        if ports == 2 and not held and len(row) == 5:
            continue  # noise parameters
        if len(row) % 2 == bool(held) or held + len(row) > size:  # only a point's first is odd
            return True
        held = (held + len(row)) % size
    return bool(held)


def _fault(text: str) -> str | None:
    for number, row in _data_lines(text):
        if wrong := [word for word in row if not _is_number(word)]:
            return f"line {number} has {wrong[0][:40]!r}, which is not a number"
    return "its numbers do not fill whole matrices for the count of ports in its name"


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", word, re.IGNORECASE))


def _unreadable(name: str, problem: str) -> YeeflowError:
    return YeeflowError(CODE, f"Cannot read {name}: {problem}.")
