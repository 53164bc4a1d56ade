"""The first release itself makes the data, and today's code takes over its store and keys."""

import io
import subprocess
import sys
import tarfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.programs import require
from tests.support.servers import RedisServer, Service

RELEASE = "d93509e"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The folder that holds its `rollseal` package."""
    command = [require("git"), "-C", Path(__file__).parents[2], "archive", RELEASE, "service"]
    archived = subprocess.run(command, capture_output=True)
    if archived.returncode:
        pytest.skip(f"This copy has no history back to {RELEASE}: run git fetch --unshallow")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder / "service"


@pytest.fixture(scope="module")
def upgrade(release, tmp_path_factory):
    @contextmanager
    def upgrade(fill, on_redis=False):
        """Gives today's client, and what `fill` kept of its calls to the release."""
        folder = tmp_path_factory.mktemp("upgrade")
        with ExitStack() as running:
            settings = {}
            if on_redis:
                settings["redis_url"] = running.enter_context(RedisServer(folder / "redis")).url
            old = Service(folder, **settings)
            old.command[:1] = [sys.executable, "-m", "rollseal"]
            old.env["PYTHONPATH"] = str(release)
            with old:
                assert "packed" not in old.api.roll()
                held = fill(old.api)
            yield running.enter_context(Service(folder, **settings)), held

    return upgrade
