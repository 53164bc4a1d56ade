"""Rollseal, installed outside the checkout. It needs a package index, so `make test` omits it."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import Service

ROOT = Path(__file__).parent.parent
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
SERVED = ("/", "/docs", "/client/rollseal.js", "/foundry/rollseal.zip")


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("rollseal-*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_rolls_verifies_and_serves_its_pages(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    install = ["--python", "venv/bin/python", "install", "--no-compile", source(tmp_path)]
    subprocess.run([*PIP, *install, "--constraint", ROOT / "requirements.txt"], check=True)

    with Service(tmp_path / "data", program=str(tmp_path / "venv/bin/rollseal")) as service:
        assert service.api.verify(service.api.character()["receipt"])["verdict"] == "genuine"
        assert [path for path in SERVED if not service.api.send("GET", path).ok] == []
    assert list(tmp_path.glob("venv/lib/*/site-packages/rollseal/py.typed"))
