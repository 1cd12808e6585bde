"""The Chromium that Playwright and Bombadil drive."""

import os
import shutil
import sys
from urllib.parse import urlsplit


def program() -> str:
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    return found or sys.exit("install Chromium, or name it in the variable CHROMIUM")


def flags(url: str) -> list[str]:
    """Confines the browser to the URL's origin as Tracelode does: all else goes to a proxy that does not resolve."""
    host = urlsplit(url).netloc
    return [
        "--proxy-server=http://nowhere.invalid",
        f"--proxy-bypass-list=<-loopback>;http://{host};ws://{host}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
