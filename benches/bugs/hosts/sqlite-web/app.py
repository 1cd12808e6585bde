"""Serves the club's database, and keeps the SQL that is typed into it away from other files."""

import re
import shutil
import sqlite3
import sys
from pathlib import Path

from sqlite_web import sqlite_web

app = sqlite_web.app
reset_mark = Path("was-reset")


def authorize(action: int, name: str | None, *_: str | None) -> int:
    """Refuses ATTACH, which VACUUM INTO needs too, and the pragmas that name a folder."""
    names_folder = action == sqlite3.SQLITE_PRAGMA and (name or "").lower().endswith("_directory")
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH or names_folder else sqlite3.SQLITE_OK


# This runs after the package's own hook, which opens the connection.
@app.before_request
def prepare() -> None:
    sqlite_web.dataset._database.connection().set_authorizer(authorize)
    if reset_mark.exists():
        sqlite_web.dataset.update_cache()
        reset_mark.unlink(missing_ok=True)


# The style sheet would ask another site for a font.
app.static_folder = shutil.copytree(app.static_folder, Path("static").resolve())
styles = Path("static/css/bootstrap.min.css")
styles.write_text(re.sub(r"@import url\(.*?\);", "", styles.read_text("utf-8")), "utf-8")

app.config["ROWS_PER_PAGE"] = 15
sqlite_web.initialize_app("club.db")
app.run(host="127.0.0.1", port=int(sys.argv[1]))
