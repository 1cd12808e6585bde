"""The apps and pages that are measured."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import packages
import servers
from cache import CACHE, HERE
from processes import free_port, listening


@dataclass(frozen=True)
class App:
    server: Callable[[Path], AbstractContextManager[str]]
    path: str
    log_in: Callable[[str], str] | None = None
    """Returns the session cookie for an origin."""
    ignored_posts: str | None = None
    """The paths on which a POST could end that session, as a regular expression."""
    ids: str | None = None
    """The parts of paths that name a record, other than numbers, as a regular expression."""
    modal: str | None = None
    """The selector of the dialog that is open on load, and of its backdrop."""


DJANGO = App(servers.django, "/admin/", servers.django_session, r"^/admin/(logout/|auth/user/(1/|$))")
DATASETTE = App(servers.datasette, "/")

# Explored by peers.py.
APPS = {
    "django": DJANGO,
    "tiddlywiki": App(servers.tiddlywiki, "/", ids=r"(?<=/tiddlers/).+"),
    "fullcalendar": App(servers.pages, "/fullcalendar.html"),
    "jsoneditor": App(servers.pages, "/jsoneditor.html"),
    "datasette": DATASETTE,
}

# Read by controls.py.
PAGES = {
    "django-list": replace(DJANGO, path="/admin/library/book/"),
    "django-form": replace(DJANGO, path="/admin/library/book/2/change/"),
    "datasette-table": replace(DATASETTE, path="/shop/orders?_facet=units"),
    "tiddlywiki": APPS["tiddlywiki"],
    "node-red": App(servers.node_red, "/"),
    "fullcalendar": APPS["fullcalendar"],
    "jsoneditor": APPS["jsoneditor"],
    "bootstrap-table": App(servers.pages, "/bootstrap-table.html"),
    "tabulator": App(servers.pages, "/tabulator.html"),
    "shoelace": App(servers.pages, "/shoelace.html"),
    "shoelace-modal": App(servers.pages, "/shoelace.html?modal", modal="sl-dialog"),
    "swagger-ui": App(servers.pages, "/swagger-ui.html#/books/listBooks"),
    "swagger-ui-modal": App(servers.pages, "/swagger-ui.html?modal", modal=".dialog-ux"),
    "bootstrap-frame": App(servers.pages, "/bootstrap.html"),
    "bootstrap-modal": App(servers.pages, "/bootstrap.html?modal", modal=".modal, .modal-backdrop"),
}


@contextmanager
def served(app: App, *, logged_in: bool = True, hits: Path | None = None) -> Iterator[str]:
    """Gives the URL of a fresh copy. With `hits`, the functions and routes that are used are written to that file."""
    with tempfile.TemporaryDirectory(prefix="explorer-") as data, app.server(Path(data)) as origin:
        cookie = app.log_in(origin) if app.log_in and logged_in else None
        if not cookie and not hits:
            yield origin + app.path
            return
        port = free_port()
        options = {
            "port": port,
            "start": origin + app.path,
            "cookie": cookie,
            "ignoredPosts": app.ignored_posts,
            "ids": app.ids,
            "hits": hits and str(hits),
            "cache": str(CACHE / "instrumented"),
        }
        # In the environment, since anyone can read a command line, and this holds the session.
        environment = packages.for_scripts() | {"PROXY_OPTIONS": json.dumps(options)}
        with listening(["node", HERE / "proxy.mjs"], port, environment) as proxy:
            yield proxy + app.path
