"""Serves the library's admin on 127.0.0.1, with fresh sample data. The password of `admin` is ADMIN_PASSWORD."""

import argparse
import os
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))
import cache

PINS = ["Django==5.2.20", "asgiref==3.14.0", "sqlparse==0.6.1", "whitenoise==6.12.0", "waitress==3.0.2"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8731)
    parser.add_argument("--data", type=Path, default=cache.CACHE / "django-data", help="the folder for the database")
    arguments = parser.parse_args()
    if not os.environ.get("ADMIN_PASSWORD"):
        parser.error("set the variable ADMIN_PASSWORD")
    arguments.data.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(cache.pip("django", PINS)), str(Path(__file__).resolve().parent)]),
        "DJANGO_SETTINGS_MODULE": "library.settings",
        "LIBRARY_DATA": str(arguments.data.resolve()),
    }
    # The server takes this process's place, so that whoever started it can stop it by that id.
    os.execve(sys.executable, [sys.executable, "-P", "-m", "library.server", str(arguments.port)], environment)


if __name__ == "__main__":
    main()
