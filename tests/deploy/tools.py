"""Running the outside programs that check a deployment."""

import functools
import os
import subprocess
import time
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
OVERLAYS = ("k8s", "k8s/external-redis")
# One worker runs these, so that it builds the image and renders the manifests once.
SHARES_THE_IMAGE = pytest.mark.xdist_group("image")


def installed(name):
    """A path under .tools. Whatever is on PATH may be years older, and is not used."""
    path = ROOT / ".tools" / name
    if not path.exists():
        pytest.skip(f"{path.name} is missing: run .ci/install-deploy-tools")
    return path


def run(*command, timeout=120, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def wait_until(condition, explain, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)


@functools.cache
def render(overlay):
    command = (installed("bin/kubectl"), "kustomize", ROOT / overlay)
    return run(*command, env=os.environ | {"KUBECONFIG": os.devnull})


def objects(overlay, *kinds):
    items = yaml.load_all(render(overlay), yaml.CSafeLoader)
    return [item for item in items if item["kind"] in kinds]


def only(overlay, kind):
    (item,) = objects(overlay, kind)
    return item
