"""Pixel maps from CSV, NPY and PNG files, as rectangles with sharp edges."""

import io
import re
import warnings
from pathlib import Path

import numpy as np

from yeeflow.photonics.scene.objects import Pixels
from yeeflow.photonics.user_files import existing_file, read_text
from yeeflow.schemas.arrays import Bools, Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.limits import MAX_STRUCTURES

CODE = "pixels-unreadable"
MAX_BYTES = 64 * 2**20
MAX_PIXELS = 2048**2


def rectangles_um(pixels: Pixels) -> Floats:
    """[n, x or y, low or high] of the material. Raises YeeflowError `pixels-unreadable`."""
    filled = _filled(read_pixels(pixels.file), pixels)[::-1]
    xs, ys = np.linspace(*pixels.x, filled.shape[1] + 1), np.linspace(*pixels.y, len(filled) + 1)
    found, begun = [], dict[tuple[int, int], int]()
    for row, steps in enumerate(np.diff(np.pad(filled, ((0, 1), (1, 1))), axis=1)):
        ends = np.flatnonzero(steps).tolist()
        runs = set(zip(ends[::2], ends[1::2], strict=True))
        for start, stop in sorted(begun.keys() - runs):
            found.append((xs[start], xs[stop], ys[begun.pop((start, stop))], ys[row]))
        begun = dict.fromkeys(runs, row) | begun
        if len(found) > MAX_STRUCTURES:
            message = f"The pixel map has over {MAX_STRUCTURES:,} rectangles, the limit of shapes."
            raise YeeflowError("spec-too-large", message, "Use coarser pixels, or a smaller part.")
    return np.reshape(found, (-1, 2, 2))


def read_pixels(path: str) -> Floats:
    """The values as the picture shows them, with the top row first."""
    file = existing_file(path, CODE, MAX_BYTES)
    reader = {".npy": _array, ".png": _picture}.get(file.suffix.lower(), _table)
    try:
        with warnings.catch_warnings(action="error", category=UserWarning):
            values = reader(file)
    except (OSError, ValueError, EOFError, SyntaxError, TypeError, UserWarning) as error:
        raise _unreadable(file, str(error).split("; use")[0][:200].rstrip(".")) from None
    if values.ndim != 2 or not values.size:
        raise _unreadable(file, f"its shape is {values.shape}, not rows by columns")
    for row, column in np.argwhere(~np.isfinite(values))[:1]:
        raise _unreadable(file, f"row {row + 1}, column {column + 1} holds {values[row, column]}")
    return values


def _unreadable(file: Path, reason: str) -> YeeflowError:
    return YeeflowError(CODE, f"Cannot read the pixel map {file.name}: {reason}.")


def _check_count(count: int) -> None:
    if count > MAX_PIXELS:
        raise ValueError(f"it has {count:,} pixels, and the limit is {MAX_PIXELS:,}")


def _array(file: Path) -> Floats:
    from tokenize import TokenError

    try:
        stored = np.lib.format.open_memmap(file, "r")
    except TokenError:
        raise ValueError("its header is damaged") from None
    _check_count(stored.size)
    values: Floats = np.asarray(stored).astype(float, casting="same_kind")
    return values


def _picture(file: Path) -> Floats:
    """From 0 for black to 1 for white."""
    from PIL import PngImagePlugin

    with PngImagePlugin.PngImageFile(file) as image:
        _check_count(image.width * image.height)
        if image.mode.startswith("I"):
            return np.asarray(np.asarray(image, float) / 65535)
        grey, opacity = np.moveaxis(np.asarray(image.convert("RGBA").convert("LA"), float), 2, 0)
    if opacity.min() < 128:
        raise ValueError("it is transparent in places; save it on a black or white ground")
    return np.asarray(grey / 255)


def _table(file: Path) -> Floats:
    text = read_text(file, CODE, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n")
    _check_count(sum(map(text.count, ",;\t\n")) // 2)
    mark = next((mark for mark in ";\t," if mark in text), None)
    if mark in (";", "\t"):
        text = text.replace(",", ".")  # decimal commas
    text = re.sub(r"(?m)^[,;\t ]+$", "", text).removeprefix(f"sep={mark}")
    if not text.strip():
        raise ValueError("it is empty")
    values = np.loadtxt(io.StringIO(text), delimiter=mark, quotechar='"', ndmin=2)
    _check_count(values.size)
    return values


def _filled(values: Floats, pixels: Pixels) -> Bools:
    if pixels.threshold is None and (values.min() < -1e-6 or values.max() > 1 + 1e-6):
        message = f"The pixel map holds values from {values.min():g} to {values.max():g}."
        fix = 'Give a "threshold" above which a pixel is material, and remove any row of labels.'
        raise YeeflowError(CODE, message, fix)
    high = values > (0.5 if pixels.threshold is None else pixels.threshold)
    return ~high if pixels.invert else high
