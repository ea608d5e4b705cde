"""The look that all plots share, and a finished drawing."""

import contextlib
import io
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

MAKER = "yeeflow plot"
DPI = 110
FRAME_MS = 70
LABEL_CHARACTERS = 40
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
BLUE, RED, GREEN, PURPLE, ORANGE = COLOURS[:5]

_STYLE = {
    "text.parse_math": False,  # a user's name may hold dollar signs
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.formatter.limits": (-3, 5),
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "figure.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "grid.alpha": 0.3,
    "savefig.bbox": "tight",
    "svg.hashsalt": MAKER,
}
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": MAKER},
    "svg": {"Creator": MAKER, "Date": None},
    "pdf": {"Creator": MAKER, "CreationDate": None},
}
_settings_lock = threading.Lock()


@dataclass(frozen=True)
class Drawing:
    """Each of `frames` changes the figure into one frame of an animation."""

    figure: Figure
    description: str
    frames: Sequence[Callable[[], object]] = ()

    def encoded(self, file_format: str) -> bytes:
        out = io.BytesIO()
        self.figure.savefig(out, format=file_format, dpi=DPI, metadata=_METADATA[file_format])
        return out.getvalue()

    def animation(self) -> bytes:
        canvas, images, out = FigureCanvasAgg(self.figure), [], io.BytesIO()
        self.figure.set_layout_engine("constrained")
        for show in self.frames:
            show()
            pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
            images.append(Image.frombytes("RGBA", size, pixels).convert("RGB").quantize())
            self.figure.set_layout_engine("none")  # so that the axes stay still
        options = {"duration": FRAME_MS, "loop": 0, "comment": MAKER}
        images[0].save(out, "GIF", save_all=True, append_images=images[1:], **options)
        return out.getvalue()


@contextlib.contextmanager
def house_style() -> Iterator[None]:
    """Draw and encode inside it. Matplotlib's settings are global, so threads take turns."""
    with _settings_lock, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(width_in: float, height_in: float) -> Figure:
    return Figure(figsize=(width_in, height_in), dpi=80, layout="compressed")


def label(name: object, limit: int = LABEL_CHARACTERS) -> str:
    """A user's name, on one line and short enough for a legend."""
    text = "".join(c if c.isprintable() else " " for c in str(name)[: limit + 1])
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def with_unit(name: str, unit: str | None) -> str:
    typeset = (unit or "1").replace("um", "µm").replace("^2", "²").replace("^3", "³")
    return name if typeset == "1" else f"{name} ({typeset})"
