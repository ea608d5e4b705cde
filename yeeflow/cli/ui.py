"""`yeeflow ui`."""

import argparse
import os
import socket
import subprocess
import sys
import time
import webbrowser

from yeeflow.cli import DONE
from yeeflow.cli.output import print_json
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.processes import OWN_GROUP, child_environment

HOST = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=4200, help="the port on loopback")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def execute(args: argparse.Namespace) -> int:
    try:
        with socket.create_server((HOST, args.port)) as trial:
            port = trial.getsockname()[1]
    except (OSError, OverflowError) as error:
        message = f"Cannot serve on port {args.port}: {error}."
        raise YeeflowError("invalid-argument", message, "Choose another with --port.") from None
    url = f"http://{HOST}:{port}"
    user_folder("logs").mkdir(parents=True, exist_ok=True)
    # The server ends with its standard input, and so with this process.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "yeeflow.flows.ui", HOST, str(port)],
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        cwd=user_folder("logs"),
        env=child_environment(),
        start_new_session=True,
        creationflags=OWN_GROUP,
    ) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.1)
            if server.poll() is None:
                _show(url, args)
            code = server.wait()
        except KeyboardInterrupt:
            return DONE
    raise YeeflowError("internal-error", f"Prefect's server ended with exit code {code}.")


def _listens(port: int) -> bool:
    with socket.socket() as trial:
        return trial.connect_ex((HOST, port)) == 0


def _show(url: str, args: argparse.Namespace) -> None:
    if args.json:
        print_json({"url": url})
    else:
        print(f"The run history is at {url}. Ctrl-C stops it.")
    sys.stdout.flush()
    # Without a screen, Python would start a text browser in this terminal.
    screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    if screen and sys.stdout.isatty() and not (args.json or args.no_browser):
        webbrowser.open(url)
