"""Load on a server from wrk, in alternating rounds."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

CONNECTIONS = 16


class Load(NamedTuple):
    url: str
    requests: Callable[[], list[str]]  # made anew for each round, which sends them over and over
    rolls: int = 1


class Figures(NamedTuple):
    rate: float
    p99: float


def post(path, body, headers=None):
    text = json.dumps(body)
    framing = {"Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(text)}
    lines = "".join(f"{name}: {value}\r\n" for name, value in (framing | (headers or {})).items())
    return f"POST {path} HTTP/1.1\r\n{lines}\r\n{text}"


def repeated(server, path, body, rolls=1):
    return Load(server.url, lambda: [post(path, body)], rolls)


def alternate(loads, rounds, seconds, before_each=lambda: None):
    """The median figures of each named load."""
    runs = {name: [] for name in loads}
    for _ in range(rounds):
        for name, load in loads.items():
            before_each()
            runs[name].append(run(load, seconds))
    return {name: Figures(*map(median, zip(*each, strict=True))) for name, each in runs.items()}


def run(load, seconds):
    with tempfile.NamedTemporaryFile("w") as requests:
        requests.write("\0".join(load.requests()))
        requests.flush()
        command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s"]
        command += ["-s", Path(__file__).with_suffix(".lua"), load.url, "--", requests.name]
        figures = json.loads(subprocess.check_output(command).splitlines()[-1])
    if figures["errors"]:
        raise RuntimeError(f"{load.url}: {figures['errors']} requests failed")
    return Figures(figures["rate"] * load.rolls, figures["p99"])
