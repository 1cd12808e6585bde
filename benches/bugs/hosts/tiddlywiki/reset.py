"""Restores the sample notes through the web server API at the given origin."""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlsplit

FOLDER = Path(__file__).parent


def request(method: str, path: str, body: bytes | None = None) -> bytes:
    with closing(HTTPConnection(urlsplit(sys.argv[1]).netloc, timeout=30)) as connection:
        connection.request(method, path, body, {"X-Requested-With": "TiddlyWiki"})
        response = connection.getresponse()
        if response.status >= 300:
            sys.exit(f"{method} {path}: {response.status} {response.reason}")
        return response.read()


def read_tiddlers(path: Path) -> list[dict[str, str]]:
    """The tiddlers in a .tid, .meta or .json file. Other files hold only the text that a .meta file describes."""
    try:
        if path.suffix in (".tid", ".meta"):
            header, _, text = path.read_text("utf-8").partition("\n\n")
            fields = (line.partition(": ") for line in header.splitlines())
            return [{name: value for name, _, value in fields} | {"text": text}]
        if path.suffix == ".json" and not Path(f"{path}.meta").exists():
            return list(json.loads(path.read_text("utf-8")))
    except (FileNotFoundError, json.JSONDecodeError):
        pass  # The server is deleting or writing the file.
    return []


def read_folder(folder: Path) -> list[dict[str, str]]:
    return [tiddler for path in folder.iterdir() for tiddler in read_tiddlers(path) if "title" in tiddler]


notes = {note["title"]: note for note in read_folder(FOLDER / "notes")}
# The API does not list system tiddlers, such as settings, so those are found on disk.
stored = json.loads(request("GET", "/recipes/default/tiddlers.json")) + read_folder(FOLDER / "wiki" / "tiddlers")
for title in ({tiddler["title"] for tiddler in stored} | {"$:/StoryList"}) - notes.keys():
    request("DELETE", f"/bags/default/tiddlers/{quote(title, safe='')}")
for title, note in notes.items():
    request("PUT", f"/recipes/default/tiddlers/{quote(title, safe='')}", json.dumps(note).encode())
