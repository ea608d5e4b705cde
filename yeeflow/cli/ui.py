"""`yeeflow ui`."""

import argparse
import socket
import subprocess
import sys

from yeeflow.cli import DONE
from yeeflow.cli.output import print_json
from yeeflow.results.user_folder import user_folder
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.processes import OWN_GROUP, child_environment

HOST = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=4200, help="the port on loopback")


def execute(args: argparse.Namespace) -> int:
    try:
        with socket.create_server((HOST, args.port)) as trial:
            port = trial.getsockname()[1]
    except (OSError, OverflowError) as error:
        message = f"Cannot serve on port {args.port}: {error}."
        raise YeeflowError("invalid-argument", message, "Choose another with --port.") from None
    url = f"http://{HOST}:{port}"
    if args.json:
        print_json({"url": url})
    else:
        print(f"The run history will be at {url} in a few seconds. Ctrl-C stops it.")
    sys.stdout.flush()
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
            code = server.wait()
        except KeyboardInterrupt:
            return DONE
    raise YeeflowError("internal-error", f"Prefect's server ended with exit code {code}.")
