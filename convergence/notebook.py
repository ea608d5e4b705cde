"""Evidence as a notebook shows it: the verdict, the numbers with their bars, and the ladder."""

import base64

import numpy as np

from yeeflow.convergence.evidence import Evidence
from yeeflow.convergence.pictures import draw_ladder
from yeeflow.convergence.wording import with_error
from yeeflow.photonics.plots.canvas import Drawing, house_style, new_figure, with_unit
from yeeflow.results.notebook import MAX_ROWS, html_table, html_text


def evidence_html(evidence: Evidence) -> str:
    values = [] if evidence.value is None else np.ravel(evidence.value).tolist()
    bars = None if evidence.uncertainty is None else np.ravel(evidence.uncertainty).tolist()
    freqs_hz = evidence.freqs_hz if len(evidence.freqs_hz or ()) == len(values) else None
    lines = [["frequency (THz)" if freqs_hz else "index", with_unit("value", evidence.unit)]]
    lines += [
        [
            f"{freqs_hz[i] / 1e12:.7g}" if freqs_hz else str(i),
            with_error(value, bars[i] if bars else None),
        ]
        for i, value in enumerate(values[:MAX_ROWS] if values[1:] else [])
    ]
    verdict = evidence.verdict.replace("_", " ").capitalize()
    parts = [html_table(f"{verdict}. {evidence.sentence}", lines, len(values) * bool(values[1:]))]
    parts += map(html_text, (*evidence.repairs, evidence.interpretation))
    if evidence.ladder:
        with house_style():
            figure = new_figure(5.5, 3.2)
            draw_ladder(figure.subplots(), evidence)
            png = base64.b64encode(Drawing(figure, "").encoded("png")).decode()
        parts.append(f'<img alt="The value on each mesh" src="data:image/png;base64,{png}">')
    return "".join(parts)
