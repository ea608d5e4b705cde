"""`yeeflow-solver`: the solver alone, speaking the wire format's command line.

Exit codes: 0 success, 1 bad spec, 2 run failure.
"""

import argparse
import contextlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from yeeflow.raster.checks import engine_issues
from yeeflow.results.folder import claim_folder
from yeeflow.results.room import check_room
from yeeflow.schemas.checks.report import validate
from yeeflow.schemas.estimate import estimate
from yeeflow.schemas.issues import YeeflowError, errors_in, rejection
from yeeflow.schemas.processes import claim_stdout, send
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver import about

Emit = Callable[[dict[str, Any]], None]
BAD_INPUT = ("spec-rejected", "invalid-argument", "output-dir-in-use")
DONE_KEYS = (
    *("steps_run", "shut_off", "field_decay", "mcells_per_s"),
    *("energy_rule_passed_at_cap", "dft_hold"),  # from which a client words its warning
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.format_usage()}{self.prog}: {message}\n")


def main() -> int:
    args = _arguments()
    with claim_stdout() as wire, contextlib.ExitStack() as logs:
        outputs = [wire]

        def emit(message: dict[str, Any]) -> None:
            for output in outputs:
                send(output, message)

        try:
            if getattr(args, "log_file", None):
                args.log_file.parent.mkdir(parents=True, exist_ok=True)
                outputs.append(logs.enter_context(args.log_file.open("a", encoding="utf-8")))
            return int(args.command(args, emit))
        except YeeflowError as error:
            reason, code = str(error), 1 if error.issue.id in BAD_INPUT else 2
        except (Exception, KeyboardInterrupt) as error:
            reason, code = f"{type(error).__name__}: {error}", 2
        print(reason, file=sys.stderr)
        emit({"event": "error", "reason": reason})
        return code


def _arguments() -> argparse.Namespace:
    parser = _Parser(prog="yeeflow-solver", description=__doc__)
    parser.add_argument("--capabilities", action="store_true", help="list the features")
    parser.set_defaults(command=_features)
    commands = parser.add_subparsers()
    commands.add_parser("info", help="version and devices").set_defaults(command=_info)
    check = commands.add_parser("validate", help="check a spec")
    check.add_argument("file", type=Path)
    check.set_defaults(command=_validate)
    run = commands.add_parser("run", help="solve a spec into a folder of .bin files")
    run.add_argument("file", type=Path)
    run.add_argument("--output", type=Path, required=True)
    run.add_argument("--progress", choices=["none"], default="none")
    run.add_argument("--device", default="cpu")
    run.add_argument("--log-file", type=Path, help="also append the events to this file")
    run.set_defaults(command=_run)
    args = parser.parse_args()
    if args.command is _features and not args.capabilities:
        parser.error("give a command or --capabilities")
    return args


def _features(args: argparse.Namespace, emit: Emit) -> int:
    emit({"features": sorted(about.FEATURES)})
    return 0


def _info(args: argparse.Namespace, emit: Emit) -> int:
    emit(
        {
            "version": about.version(),
            "git_sha": "",
            "gpu": about.gpu_platform() is not None,
            "gpu_platform": about.gpu_platform(),
            "cpu": {"openmp": False},
            "devices": [device["name"] for device in about.devices() if device["real_gpu"]],
        }
    )
    return 0


def _validate(args: argparse.Namespace, emit: Emit) -> int:
    report = validate(args.file, "cpu", engine=engine_issues)
    errors = [f"[{found.id}] {found.message}" for found in errors_in(report.issues)]
    emit(
        {
            **(report.model_dump(mode="json")["engine"]["result"] or {}),
            "ok": report.ok,
            "errors": errors,
        }
    )
    return 0 if report.ok else 1


def _run(args: argparse.Namespace, emit: Emit) -> int:
    from yeeflow.results.write import write_bin_result
    from yeeflow.solver.solve import solve

    report = validate(args.file, args.device, engine=engine_issues)
    if not report.ok:
        raise rejection(report.issues)
    # The file is solved as it is: in a sim.json, an absent dft_shutoff means off.
    data = args.file.read_bytes()
    sim_text = data.decode(json.detect_encoding(data))
    sim = load_simulation(sim_text.encode())
    cost = estimate(sim, device=args.device)
    check_room(args.output.absolute(), cost.memory_bytes, cost.output_bytes)
    claim_folder(args.output, sim_text, log_file=args.log_file)
    recording = solve(sim, args.device, emit)
    write_bin_result(args.output, sim_text, recording)
    run = recording.run
    if run["aborted"]:
        emit({"event": "error", "reason": run["abort_reason"], "detail": run.get("abort_detail")})
        return 2
    outcome = {key: run[key] for key in DONE_KEYS if key in run}
    emit({"event": "done", "wall_s": run["wall_seconds"], **outcome})
    return 0
