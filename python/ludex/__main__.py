"""The `ludex` command, which the wheel installs and `python -m ludex` runs."""

import signal
import sys

from . import _ludex


def main() -> None:
    """Runs the command, and ends the process with its exit code."""
    # Python's handler would only take note of Ctrl-C, and wait for the command to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # `-P` keeps the working directory's modules from standing in for the package.
    _ludex.run_command(["ludex", *sys.argv[1:]], [sys.executable, "-P", "-m", "ludex"])


if __name__ == "__main__":
    main()
