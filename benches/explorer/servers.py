"""Starts each app on 127.0.0.1, with fresh data in a given folder. Each function gives the origin."""

import json
import os
import random
import secrets
import shutil
import sqlite3
import sys
import urllib.parse
import urllib.request
from contextlib import AbstractContextManager, closing
from http.cookiejar import CookieJar
from pathlib import Path

import packages
from cache import HERE
from processes import Command, free_port, listening

ADMIN_PASSWORD = os.environ.get("ADMIN_PASSWORD") or secrets.token_urlsafe(9)


def django(data: Path) -> AbstractContextManager[str]:
    port = free_port()
    command: Command = [sys.executable, HERE / "django/start.py", "--port", str(port), "--data", data]
    return listening(command, port, {"ADMIN_PASSWORD": ADMIN_PASSWORD})


def django_session(origin: str) -> str:
    """Logs in, and returns the cookie."""
    jar = CookieJar()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar))
    url = f"{origin}/admin/login/?next=/admin/"
    opener.open(url).close()
    form = {"username": "admin", "password": ADMIN_PASSWORD, "csrfmiddlewaretoken": next(iter(jar)).value}
    opener.open(url, urllib.parse.urlencode(form).encode()).close()
    return next(f"sessionid={cookie.value}" for cookie in jar if cookie.name == "sessionid")


def datasette(data: Path) -> AbstractContextManager[str]:
    chance = random.Random(0)
    with closing(sqlite3.connect(data / "shop.db")) as shop, shop:
        shop.executescript("""
            create table products (id integer primary key, name text, kind text, price real);
            create table orders (id integer primary key, product integer references products (id), placed text, units integer);
            create view takings as select name, sum(units * price) total from orders join products on product = products.id
                group by name;
        """)
        kinds = ["mug", "lamp", "chair", "rug"]
        for colour in ["Red", "Green", "Blue"]:
            for kind in kinds:
                shop.execute(
                    "insert into products values (null, ?, ?, ?)", (f"{colour} {kind}", kind, chance.randint(5, 90))
                )
        for _ in range(60):
            order = (chance.randint(1, 12), f"2025-03-{chance.randint(10, 20)}", chance.randint(1, 4))
            shop.execute("insert into orders values (null, ?, ?, ?)", order)
    port = free_port()
    command: Command = [sys.executable, "-m", "datasette", data / "shop.db", "--host", "127.0.0.1", "--port", str(port)]
    command = [*command, "--setting", "default_page_size", "25"]
    return listening(command, port, {"PYTHONPATH": str(packages.datasette())})


def tiddlywiki(data: Path) -> AbstractContextManager[str]:
    package = packages.tiddlywiki()
    # What `tiddlywiki FOLDER --init server` does.
    shutil.copytree(package / "editions/server", data, dirs_exist_ok=True)
    (data / "tiddlers").mkdir(exist_ok=True)
    notes = {
        "$:/DefaultTiddlers": "\nWelcome Shopping",
        "Welcome": "tags: Home\n\nNotes on [[Shopping]] and the [[Garden]].\n\n<<list-links '[tag[Home]]'>>",
        "Shopping": "tags: Home Lists\n\n* Bread\n* Seeds for the [[Garden]]",
        "Garden": "tags: Home\n\n! Spring\n\nSow the ''beans'' in May.",
    }
    for number, (title, rest) in enumerate(notes.items()):
        (data / f"tiddlers/{number}.tid").write_text(f"title: {title}\n{rest}")
    port = free_port()
    return listening(["node", package / "tiddlywiki.js", data, "--listen", "host=127.0.0.1", f"port={port}"], port)


def node_red(data: Path) -> AbstractContextManager[str]:
    port = free_port()
    settings = {
        "uiHost": "127.0.0.1",
        "uiPort": port,
        "flowFile": "flows.json",
        # Whatever is clicked, the server must not reach other hosts, run programs or write files.
        "telemetry": {"enabled": False, "updateNotification": False},
        "externalModules": {"palette": {"allowInstall": False}, "modules": {"allowInstall": False}},
        "nodesExcludes": [
            *["90-exec.js", "10-file.js", "23-watch.js", "10-mqtt.js"],
            *["21-httprequest.js", "22-websocket.js", "31-tcpin.js", "32-udp.js"],
        ],
        "editorTheme": {"tours": False, "palette": {"catalogues": []}},
    }
    flows = [
        {"id": "flow", "type": "tab", "label": "Flow 1"},
        {"id": "in", "type": "inject", "z": "flow", "payloadType": "date", "x": 140, "y": 80, "wires": [["out"]]},
        {"id": "out", "type": "debug", "z": "flow", "active": True, "x": 360, "y": 80, "wires": []},
    ]
    (data / "settings.js").write_text(f"module.exports = {json.dumps(settings)};")
    (data / "flows.json").write_text(json.dumps(flows))
    return listening(
        ["node", packages.node_red() / "red.js", "--userDir", data, "--settings", data / "settings.js"], port
    )


def pages(data: Path) -> AbstractContextManager[str]:
    """The files in pages/, with the libraries under /lib/."""
    shutil.copytree(HERE / "pages", data, dirs_exist_ok=True)
    (data / "lib").symlink_to(packages.libraries())
    port = free_port()
    command: Command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "--directory", data, str(port)]
    return listening(command, port)
