"""Stands in for Foundry's server: it installs the module, and passes changes to every client."""

import io
import mimetypes
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from zipfile import ZipFile

import requests

from tests.clients.relay import Server

PAGE = b'<!doctype html><meta charset="utf-8"><body><script type="module" src="/game.js"></script>'


class World(Server):
    def __init__(self, manifest_url):
        super().__init__()
        download = requests.get(manifest_url).json()["download"]
        module = ZipFile(io.BytesIO(requests.get(download).content))
        self.files = {f"/modules/rollseal/{name}": module.read(name) for name in module.namelist()}
        self.files |= {
            f"/{file.name}": file.read_bytes() for file in Path(__file__).parent.glob("*.js")
        }
        self.changes, self._changed = [], threading.Condition()

    def answer(self, request):
        url = urlsplit(request.path)
        if url.path in self.files:
            return 200, self.files[url.path], mimetypes.guess_type(url.path)[0]
        if url.path != "/changes":
            return 200, PAGE, "text/html"
        with self._changed:
            if request.body:
                self.changes.append(request.body | {"time": time.time() * 1000})
                self._changed.notify_all()
                return 200, len(self.changes)
            after, wait = (int(value) for _, value in parse_qsl(url.query))
            self._changed.wait_for(lambda: len(self.changes) > after, wait)
            return 200, self.changes[after:]

    def actors(self):
        return [change["actor"] for change in self.changes if "actor" in change]
