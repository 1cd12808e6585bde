"""The versions of the apps and tools. Django's are in django/start.py."""

from pathlib import Path

import cache


def libraries() -> Path:
    """What the files in pages/ load."""
    pins = [
        "@shoelace-style/shoelace@2.20.1",
        "bootstrap@5.3.9",
        "bootstrap-icons@1.13.2",
        "bootstrap-table@1.28.0",
        "fullcalendar@7.1.5",
        "jquery@4.1.0",
        "jsoneditor@10.4.3",
        "swagger-ui-dist@5.36.0",
        "tabulator-tables@6.7.1",
        "temporal-polyfill@1.0.9",
    ]
    return cache.npm("pages", pins)


def tiddlywiki() -> Path:
    return cache.npm("tiddlywiki", ["tiddlywiki@5.4.1"]) / "tiddlywiki"


def node_red() -> Path:
    # The last line that runs on Node.js 20.
    return cache.npm("node-red", ["node-red@4.1.18"]) / "node-red"


def datasette() -> Path:
    return cache.pip("datasette", ["datasette==0.65.7"])


def bombadil() -> Path:
    return cache.npm("bombadil", ["@antithesishq/bombadil@0.7.0"]) / "@antithesishq/bombadil"


def for_scripts() -> dict[str, str]:
    """The environment in which the .mjs files find their packages."""
    return {"NODE_PATH": str(cache.npm("tools", ["playwright-core@1.66.1", "acorn@8.19.2", "gremlins.js@2.2.0"]))}
