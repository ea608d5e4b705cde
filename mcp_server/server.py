"""`yeeflow-mcp [RESULT_DIR]`: the agent tools over standard input and output.

Only the MCP SDK is imported before `initialize` is answered; the tools load just after.
"""

import argparse
import gc
import importlib.resources
import sys


def main() -> int:
    parser = argparse.ArgumentParser(prog="yeeflow-mcp", description="Serve yeeflow over MCP.")
    parser.add_argument("result_dir", nargs="?", help="a result folder to select at the start")
    parser.add_argument("--print-skill", action="store_true", help="print the skill and exit")
    args = parser.parse_args()
    if args.print_skill:
        sys.stdout.buffer.write((importlib.resources.files(__package__) / "SKILL.md").read_bytes())
        return 0
    if args.result_dir and not _select(args.result_dir):
        return 1
    gc.disable()  # until the tools have loaded: imports make many objects and no garbage

    import anyio

    from yeeflow.mcp_server.handlers import build_server, load_tools
    from yeeflow.mcp_server.stdio import serve

    try:
        anyio.run(serve, build_server(), load_tools)
    except KeyboardInterrupt:
        return 130
    return 0


def _select(result_dir: str) -> bool:
    from yeeflow.agent_tools.results import open_result
    from yeeflow.schemas.issues import YeeflowError

    try:
        open_result(result_dir)
    except YeeflowError as error:
        print(error, file=sys.stderr)
        return False
    return True
