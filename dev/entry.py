"""How the programs behind the Makefile end."""

import signal
import sys
from collections.abc import Callable

from newsfold.errors import NewsfoldError


def run(main: Callable[[], None]) -> None:
    """Run `main` so that a signal unwinds it as Ctrl-C does, and so that an error for people has no traceback."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
    except (NewsfoldError, TimeoutError) as error:
        sys.exit(f"newsfold: {error}")
