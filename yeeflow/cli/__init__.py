"""The `yeeflow` command. Only the module of the command in use is imported."""

import argparse
import atexit
import gc
import importlib
import io
import sys
from typing import NoReturn

import yeeflow

# command -> (module of yeeflow.cli, help)
COMMANDS = {
    "validate": ("validate", "check a spec and list its issues"),
    "estimate": ("estimate", "cells, steps, time, memory and disk of a spec"),
    "run": ("run", "check and solve a spec"),
    "summary": ("summary", "describe a result folder and check its data"),
    "converge": ("converge", "refine a spec until a metric has an error bar"),
    "sweep": ("sweep", "measure a spec at many values of its parameters"),
    "modes": ("modes", "solve the modes of a cross-section"),
    "smatrix": ("smatrix", "drive a spec's ports and write its S-matrix"),
    "check-touchstone": ("check_touchstone", "test S-parameters against physical laws"),
    "plot": ("plot", "draw a spec or a result"),
    "export": ("export", "write a result or a Scene in another format"),
    "runs": ("runs", "list, follow or cancel runs"),
    "examples": ("examples", "copy the example specs and scripts to a folder"),
    "ui": ("ui", "serve the run history in Prefect's interface"),
}
DONE, BAD_INPUT, RUN_FAILED, VERDICT_NO, INTERRUPTED = 0, 1, 2, 3, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        from yeeflow.schemas.issues import YeeflowError

        raise YeeflowError("invalid-argument", f"{message}.", f"See `{self.prog} --help`.")


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        argv = sys.argv[1:]
        atexit.register(gc.freeze)  # spares the last collections, which would walk all modules
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack µ and ±
    try:
        args = _parser(argv[0] if argv else None).parse_args(argv)
        return int(args.execute(args))
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
        return DONE
    except Exception as error:
        from yeeflow.cli.output import report_failure

        return report_failure(error, as_json="--json" in argv)


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="yeeflow",
        description="An FDTD solver for photonics, with error bars.",
        epilog="Exit codes: 0 done, 1 bad input, 2 the run failed, 3 a verdict of no.",
    )
    if chosen not in COMMANDS:  # looking the version up takes time
        parser.add_argument("--version", action="version", version=yeeflow.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("--json", action="store_true", help="print one JSON object")
        if name == chosen:
            definition = importlib.import_module(f"{__name__}.{module}")
            definition.add_arguments(command)
            command.set_defaults(execute=definition.execute)
    return parser
