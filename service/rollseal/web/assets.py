"""The page's scripts and styles, at addresses that change with their content, so they are kept."""

import hashlib
from functools import cache
from pathlib import Path

from flask import Blueprint, Response, send_from_directory, url_for

from rollseal.web.clients import CLIENT_FOLDER

routes = Blueprint("assets", __name__, url_prefix="/static/<version>")

_OWN_FOLDER = Path(__file__).parent / "static"
_YEAR_SECONDS = 365 * 24 * 60 * 60


@routes.get("/<path:name>")
def own_file(version: str, name: str) -> Response:
    return _send(_OWN_FOLDER, name, version)


@routes.get("/client/<name>")
def client_file(version: str, name: str) -> Response:
    return _send(CLIENT_FOLDER, name, version)


@routes.app_template_global()
def asset(name: str) -> str:
    return url_for("assets.own_file", version=_version(), name=name)


def _send(folder: Path, name: str, version: str) -> Response:
    """During an upgrade a replica may be asked for another's version, which must not be kept."""
    max_age = _YEAR_SECONDS if version == _version() else None
    return send_from_directory(folder, name, max_age=max_age)


@cache
def _version() -> str:
    files = sorted([*_OWN_FOLDER.rglob("*.*"), *CLIENT_FOLDER.glob("*.js")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
