from dataclasses import replace

import pytest

from tests.deploy.containers import Container
from tests.deploy.tools import ROOT, SHARES_THE_IMAGE, installed, run

pytestmark = SHARES_THE_IMAGE

CLIENT_FILES = ("/client/rollseal.js", "/foundry/module.json")


def test_hadolint_finds_nothing():
    assert run(installed("bin/hadolint"), ROOT / "Dockerfile") == ""


@pytest.fixture
def alone(host, image):
    """The image as docs/deployment.md runs it: no Redis, and a volume each for keys and data."""
    mounts = tuple(
        (host.volume(name, owner=(image.root / name).stat().st_uid), f"/{name}", "rw")
        for name in ("keys", "data")
    )
    return Container(image, mounts=mounts, tmpfs=("/tmp",))


def test_it_runs_as_no_root_and_cannot_change_itself(host, alone):
    assert host.run(alone, "id", "-u").stdout == "10001\n"
    assert host.run(alone, "find", "/opt/rollseal", "!", "-user", "root").stdout == ""
    assert "Read-only file system" in host.run(alone, "touch", "/var/tmp/file").stderr


def test_it_refuses_to_start_without_keys(host, alone):
    done = host.run(alone)
    assert done.returncode != 0
    assert "/keys/keys.json" in done.stderr
    assert "Traceback" not in done.stderr


def test_it_rolls_verifies_stops_cleanly_and_keeps_its_rolls(host, alone):
    _, *healthcheck = alone.image.healthcheck
    assert host.run(replace(alone, command=["keys", "new"])).returncode == 0
    service = host.start(alone, *healthcheck)
    roll = host.roll()
    assert host.verdict(roll) == "genuine"
    for page in ("/openapi.json", "/docs", "/docs/swagger-ui-bundle.js", *CLIENT_FILES):
        assert host.request(page)[0] == 200, page

    assert service.stop() == 0
    assert host.run(alone, *healthcheck).returncode == 1

    host.start(alone, *healthcheck)
    assert host.holds(roll)
