"""`yeeflow summary DIR`."""

import argparse
from collections.abc import Iterable

import numpy as np

from yeeflow.agent_tools.results import result_summary
from yeeflow.cli import DONE, RUN_FAILED
from yeeflow.cli.output import print_fields, print_issues, print_json, printable
from yeeflow.results.result import Result, open_result
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import Issue

MOST_ROWS = 21
MOST_SPECTRA = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result_dir", help="a result folder")


def execute(args: argparse.Namespace) -> int:
    summary = result_summary(result_dir=args.result_dir)
    if args.json:
        print_json(summary)
    else:
        print_result(args.result_dir, summary.issues)
    return RUN_FAILED if summary.counts.error else DONE


def print_result(folder: str, issues: Iterable[Issue]) -> None:
    result = open_result(folder)
    run, grid = result.manifest["run"], result.manifest["grid"]
    print_fields(
        {
            "result": result.folder,
            "cells": " x ".join(map(str, grid["shape"])),
            "steps": f"{run.get('steps_run')} of {run.get('n_steps')} ({run.get('stop_reason')})",
            "stepping": f"{run.get('wall_seconds') or 0:.3g} s, "
            f"{run.get('mcells_per_s') or 0:,.0f} Mcells/s",
            "monitors": ", ".join(result) or "none",
        }
    )
    spectra = [name for name in result if result.entry(name).type == "flux"]
    for name in spectra[:MOST_SPECTRA]:
        _print_spectrum(result, name)
    if len(spectra) > MOST_SPECTRA:
        print(f"\n{len(spectra) - MOST_SPECTRA} more spectra are not shown.")
    print_issues(issues)


def _print_spectrum(result: Result, name: str) -> None:
    freqs_hz = np.array(result.entry(name).freqs_hz)
    columns = {"frequency (THz)": freqs_hz / 1e12, "wavelength (um)": C0 / freqs_hz / UM}
    flux = result.read(name, "flux")
    columns["flux (W)" if result.is_physical(name) else "flux (unscaled)"] = flux
    if (launched := result.read_optional(name, "launched")) is not None and launched.all():
        columns["flux / launched"] = flux / launched
    stride = -(-len(freqs_hz) // MOST_ROWS)
    print("\n" + printable(f"{name}: one frequency in {stride}" if stride > 1 else name))
    print(*(f"{title:>17}" for title in columns))
    for row in np.argsort(freqs_hz)[::stride]:
        print(*(f"{values[row]:17.6g}" for values in columns.values()))
