"""Serves the JavaScript client."""

from pathlib import Path

from flask import Blueprint, Response, send_from_directory

routes = Blueprint("clients", __name__)

# A wheel carries its own copy of the checkout's clients/ folder.
_IN_WHEEL = Path(__file__).parent / "client_files"
_CLIENTS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "clients"
_CLIENT = _CLIENTS / "js" / "src"


@routes.get("/client/<name>.js")
def client_module(name: str) -> Response:
    return send_from_directory(_CLIENT, f"{name}.js")
