"""Deploys the sample flows and restores the editor's preferences, through the admin API at the given origin."""

import json
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit


def request(method: str, path: str, body: bytes | None = None) -> bytes:
    with closing(HTTPConnection(urlsplit(sys.argv[1]).netloc, timeout=30)) as connection:
        connection.request(method, path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        if response.status >= 300:
            sys.exit(f"{method} {path}: {response.status} {response.reason}")
        return response.read()


request("POST", "/flows", Path(__file__).with_name("seed.json").read_bytes())
# Posted preferences are merged into the stored ones, and null deletes a key.
preferences = json.loads(request("GET", "/settings/user"))
request("POST", "/settings/user", json.dumps(dict.fromkeys(preferences)).encode())
