"""Serves an app or a page on 127.0.0.1 and prints its URL, until Ctrl-C or SIGTERM."""

import argparse
import os
import signal
import sys
from contextlib import suppress

from apps import APPS, PAGES, served
from processes import unwind_on_sigterm
from servers import ADMIN_PASSWORD


def main() -> None:
    known = APPS | PAGES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=known, metavar="NAME", help=", ".join(known))
    parser.add_argument("--logged-out", action="store_true", help="leave the login to the browser")
    arguments = parser.parse_args()
    app = known[arguments.name]
    if arguments.logged_out and app.log_in and "ADMIN_PASSWORD" not in os.environ:
        print(f"Log in as admin, with the password {ADMIN_PASSWORD}", file=sys.stderr)
    unwind_on_sigterm()
    with suppress(KeyboardInterrupt), served(app, logged_in=not arguments.logged_out) as url:
        print(url, flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
