"""The stages of a convergence study, each a thin task over the convergence layer."""

from pathlib import Path

from yeeflow.convergence.evidence import Evidence
from yeeflow.convergence.gathering import gather
from yeeflow.convergence.pictures import BUDGET_FILE, LADDER_FILE, draw_pictures
from yeeflow.convergence.planner import plan, stop
from yeeflow.convergence.request import checked_study
from yeeflow.convergence.study_folder import write_evidence
from yeeflow.convergence.trials import read_trial
from yeeflow.results.reuse import copy_result
from yeeflow.tasks.progress import log, markdown_text, publish_image, publish_markdown
from yeeflow.tasks.stage import stage

CAPTIONS = {LADDER_FILE: "The rungs and the limit of", BUDGET_FILE: "The sources of error in"}

check_study = stage("check study")(checked_study)
plan_next_run = stage("plan next run")(plan)
measure_trial = stage("measure")(read_trial)
stop_short = stage("stop short")(stop)
gather_evidence = stage("assess")(gather)


@stage("publish evidence")
def publish_evidence(evidence: Evidence, folder: Path) -> list[Path]:
    """Make the folder the finest rung's Result, with convergence.json and its pictures."""
    if evidence.ladder:
        copy_result(folder / evidence.ladder[-1].folder, folder)
    write_evidence(folder, evidence)
    log(f"{evidence.sentence} {evidence.interpretation}")
    verdict = f"**{evidence.verdict.replace('_', ' ').capitalize()}.**"
    summary = f"{verdict} {markdown_text(evidence.sentence)}"
    publish_markdown("yeeflow-evidence", _markdown(evidence), summary)
    pictures = draw_pictures(evidence, folder)
    for picture in pictures:
        caption = f"{CAPTIONS[picture.name]} {markdown_text(evidence.metric_name)}"
        publish_image(f"yeeflow-{picture.stem}", picture, caption)
    return pictures


def _markdown(evidence: Evidence) -> str:
    lines = [markdown_text(evidence.interpretation), ""]
    lines += ["| Rung | Cell (nm) | Cells per wavelength | Value |", "|---|---|---|---|"]
    lines += [
        f"| {n} | {rung.dl_um * 1e3:.3g} | {rung.cells_per_wavelength:.1f} | {rung.metric:.8g} |"
        for n, rung in enumerate(evidence.ladder, 1)
    ]
    lines += ["", "| Source of error | Size |", "|---|---|"]
    lines += [
        f"| {part.replace('_', ' ')} | {size:.2g} |" for part, size in evidence.budget.items()
    ]
    return "\n".join(lines)
