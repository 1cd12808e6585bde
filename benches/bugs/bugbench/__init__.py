"""Installs and serves releases of web apps that have known bugs."""

from .catalog import Bug, Host, load_bugs, load_hosts
from .errors import BenchError
from .releases import install
from .server import Server, serve

__all__ = ["BenchError", "Bug", "Host", "Server", "install", "load_bugs", "load_hosts", "serve"]
