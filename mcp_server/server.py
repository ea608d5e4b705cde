"""`yeeflow-mcp [RESULT_DIR]`: the agent tools over standard input and output, or over HTTP.

Only the MCP SDK is imported before `initialize` is answered; the tools load just after.
"""

import argparse
import gc
import os
import sys
from pathlib import Path

from yeeflow.mcp_server.client_configs import CLIENTS, client_config
from yeeflow.mcp_server.skills import IMPORT_SKILL, WORKING_SKILL, skill_text

DEFAULT_PORT = 8765


def main() -> int:
    args = _arguments()
    if args.print_config:
        print(f"Merge this into {CLIENTS[args.print_config]}.", file=sys.stderr)
        chosen = {"--root": args.root, "--cluster": args.cluster}
        flags = [word for flag, value in chosen.items() if value for word in (flag, str(value))]
        text = client_config(args.print_config, flags)
    else:
        text = args.skill and skill_text(args.skill)
    if text:
        sys.stdout.buffer.write(text.encode())
        return 0
    try:
        _serve(args)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from yeeflow.schemas.issues import YeeflowError

        if not isinstance(error, YeeflowError):
            raise
        print(error, file=sys.stderr)
        return 1
    return 0


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="yeeflow-mcp", description="Serve yeeflow over MCP.")
    add = parser.add_argument
    add("result_dir", nargs="?", type=_absolute, help="a result folder to select at the start")
    add("--transport", choices=("stdio", "streamable-http"), default="stdio")
    add("--port", type=int, default=DEFAULT_PORT, help="of 127.0.0.1, for HTTP; 0 takes a free one")
    add("--root", type=_absolute, help="work in this folder, and keep all file access inside it")
    add("--cluster", metavar="ADDRESS", help="a Dask scheduler, for studies, S-matrices and sweeps")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--print-config", choices=CLIENTS, help="print a client's settings and exit")
    for flag, name, purpose in (
        ("--print-skill", WORKING_SKILL, "working with the tools"),
        ("--print-import-skill", IMPORT_SKILL, "rebuilding another solver's script"),
    ):
        add(
            flag,
            action="store_const",
            dest="skill",
            const=name,
            help=f"print the skill for {purpose}",
        )
    args = parser.parse_args()
    if args.root and not args.root.is_dir():
        parser.error(f"--root {args.root} is not a folder")
    if args.transport != "stdio" and not args.root:
        parser.error("HTTP needs --root FOLDER, inside which all file access stays")
    if args.transport != "stdio" and args.print_config:
        parser.error("--print-config is for stdio; an HTTP client needs only the URL and token")
    return args


def _absolute(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _serve(args: argparse.Namespace) -> None:
    if args.root:
        from yeeflow.schemas.file_root import ROOT_VARIABLE

        os.environ[ROOT_VARIABLE] = str(args.root)
        os.chdir(args.root)
    if args.cluster is not None:
        from yeeflow.agent_tools import server_options
        from yeeflow.schemas.cluster import require_cluster

        require_cluster(args.cluster)
        server_options.cluster = args.cluster
    if args.result_dir:
        from yeeflow.agent_tools.definition import define

        define("open_result").call({"result_dir": args.result_dir})
    gc.disable()  # until the tools have loaded: imports make many objects and no garbage

    import anyio

    from yeeflow.mcp_server.handlers import build_server, load_tools

    if args.transport == "stdio":
        from yeeflow.mcp_server import stdio

        anyio.run(stdio.serve, build_server(), load_tools)
    else:
        from yeeflow.mcp_server import http

        load_tools().listing.result()
        anyio.run(http.serve, build_server(), args.port)
