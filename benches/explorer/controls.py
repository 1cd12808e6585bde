"""Compares the controls in Tracelode's tree of a page with those in Playwright's ARIA snapshot."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import browser
import packages
import tracelode
from apps import PAGES, App, served
from cache import HERE
from matching import Control, Widget, behind_modal, match, widgets_of
from processes import unwind_on_sigterm

COLUMNS = ["reference", "found", "by name", "missing", "behind modal"]


def reference(url: str, page: App) -> Any:
    options = {"url": url, "modal": page.modal, "executablePath": browser.program(), "args": browser.flags(url)}
    command = ["node", str(HERE / "reference.mjs"), json.dumps(options)]
    return json.loads(subprocess.check_output(command, env=os.environ | packages.for_scripts()))


def tree(url: str) -> list[Widget]:
    with tempfile.TemporaryDirectory(prefix="explorer-") as name:
        folder = Path(name)
        # Links that leave the first page's folder would be out of scope, and so not clickable.
        command = tracelode.explore(url, folder, "--events", "1", "--screenshots", "none", "--include-url", "/")
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        screen = next(tracelode.recorded(folder, "screen"), None)
        if screen is None:
            sys.exit(f"{result.stderr}Tracelode recorded no screen of {url}")
        return widgets_of(screen.get("widgets", []))


def compare(name: str, page: App) -> Counter[str]:
    with served(page) as url:
        # The reference comes first, since Tracelode's one event may change the app's data.
        expected = reference(url, page)
        widgets = tree(url)
    controls = [Control(**control) for control in expected["controls"]]
    if page.modal and not expected["modal"]["inside"]:
        sys.exit(f"{name} did not open its modal")
    by_name, missing = match(controls, widgets)
    behind = behind_modal(widgets, **expected["modal"]) if page.modal else []
    numbers = [len(controls), len(controls) - len(missing), len(by_name), len(missing), len(behind)]
    counts = Counter(dict(zip(COLUMNS, numbers, strict=True)))
    print_row(name, [counts[column] for column in COLUMNS])
    for verdict, listed in [("by name", by_name), ("missing", missing)]:
        for control in listed:
            print(f"    {verdict}: {control.role} {control.name[:60]!r} at {[round(edge) for edge in control.bounds]}")
    for widget in behind:
        print(f"    behind the modal: {widget.kind} {' '.join(widget.names)[:60]!r} at {widget.bounds}")
    return counts


def print_row(name: str, cells: list[int] | list[str]) -> None:
    print(f"{name:18}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=PAGES, metavar="PAGE", help=", ".join(PAGES))
    names = parser.parse_args().pages
    unwind_on_sigterm()
    print_row("page", COLUMNS)
    totals = sum((compare(name, PAGES[name]) for name in names), Counter[str]())
    print_row("total", [totals[column] for column in COLUMNS])
    print(f"Found {totals['found'] / totals['reference']:.1%} of the reference's controls.")


if __name__ == "__main__":
    main()
