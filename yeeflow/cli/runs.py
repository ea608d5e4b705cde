"""`yeeflow runs [RUN_ID]`."""

import argparse
import math

from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.runs import RunList, cancel_run, run_status
from yeeflow.cli import DONE, RUN_FAILED
from yeeflow.cli.output import print_fields, print_issues, print_json, printable, progress_bar
from yeeflow.schemas.issues import YeeflowError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_id", nargs="?", help="show this run instead of the list")
    parser.add_argument("--limit", type=int, default=20, help="the most runs to list")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--wait", action="store_true", help="follow the run until it ends")
    action.add_argument("--cancel", action="store_true", help="stop the run")


def execute(args: argparse.Namespace) -> int:
    if args.run_id is None:
        return _list(args)
    with progress_bar():
        wait_s = math.inf if args.wait else 0
        run = cancel_run(args.run_id) if args.cancel else run_status(args.run_id, wait_s)
    if args.json:
        print_json(run)
    else:
        progress = f" ({run.progress.message})" if run.progress else ""
        print_fields({"run": run.run_id, "status": run.status + progress, "folder": run.output_dir})
        print_issues([run.error] if run.error else [])
    return RUN_FAILED if args.wait and run.status != "completed" else DONE


def _list(args: argparse.Namespace) -> int:
    if args.wait or args.cancel:
        raise YeeflowError("invalid-argument", "Name the run.", "`yeeflow runs` lists the ids.")
    listed = define("list_runs").call({"limit": args.limit})
    assert isinstance(listed, RunList)
    if args.json:
        print_json(listed)
        return DONE
    for run in listed.runs:
        kind = run.flow.removesuffix("_flow")
        print(printable(f"{run.run_id}  {kind:<10}  {run.status:<11}  {run.output_dir}"))
    if not listed.runs:
        print("No runs yet.")
    return DONE
