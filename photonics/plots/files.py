"""Puts a drawing in a file, without replacing anything but an earlier plot."""

import hashlib
import os
from pathlib import Path

from yeeflow.photonics.plots.canvas import MAKER, Drawing
from yeeflow.schemas.issues import YeeflowError

FORMATS = ("png", "svg", "pdf", "gif")
DEFAULT_FOLDER = Path("runs", "plots")
MARK_BYTES = 2**16  # the maker's name lies this near to one end of the file


def format_of(output_path: str | Path | None) -> str:
    ending = "png" if output_path is None else Path(output_path).suffix.lower()[1:]
    if ending not in FORMATS:
        raise _refusal(
            f"output_path is {str(output_path)[:300]!r}.", "End it in .png, .svg, .pdf or .gif."
        )
    return ending


def save(drawing: Drawing, png: bytes, output_path: str | Path | None, stem: str) -> Path:
    """Without a path, the file is named by its content."""
    if (file_format := format_of(output_path)) == "gif" and not drawing.frames:
        fix = "Only the real part of a field's snapshots or phasors moves. End the path in .png."
        raise _refusal("This plot has nothing to animate.", fix)
    data = png
    if file_format != "png":
        data = drawing.animation() if file_format == "gif" else drawing.encoded(file_format)
    default = DEFAULT_FOLDER / f"{stem}-{hashlib.sha256(data).hexdigest()[:10]}.png"
    try:
        path = Path(output_path or default).expanduser().resolve()
        str(path).encode()  # answers are JSON, which cannot hold undecodable names
        if path.exists() and not _is_ours(path):
            message = f"{path} exists, and is not a plot of yeeflow's; nothing was changed."
            raise _refusal(message, "Choose another name.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path
    except (OSError, RuntimeError, ValueError) as error:
        raise _refusal(
            f"Cannot write the plot: {str(error)[:400]}.", "Choose another path."
        ) from None


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.read(MARK_BYTES)
        stream.seek(-len(start), os.SEEK_END)
        return MAKER.encode() in start + stream.read()


def _refusal(message: str, fix: str) -> YeeflowError:
    return YeeflowError("invalid-argument", message, fix, path="output_path")
