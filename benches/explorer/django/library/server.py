"""Builds the database, keeps a copy for reset.py, and serves the site. start.py runs this."""

import shutil
import socket
import sys

import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection


def main() -> None:
    # A second start on a busy port must fail before it wipes the first one's data.
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", int(sys.argv[1])))

    application = get_wsgi_application()
    from library import sample  # Models can be imported only once Django is set up.

    (settings.DATA / "db.sqlite3").unlink(missing_ok=True)
    # The library's tables never outlive the server, so it keeps no migrations.
    call_command("migrate", run_syncdb=True, verbosity=0)
    sample.create()
    connection.close()
    shutil.copyfile(settings.DATA / "db.sqlite3", settings.DATA / "sample.sqlite3")
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/admin/", flush=True)
    waitress.serve(application, sockets=[listener])


if __name__ == "__main__":
    main()
