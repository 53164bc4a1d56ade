import os
import signal
import uuid

import pytest

from tests.deploy.containers import GATEWAY, NEIGHBOUR, OUTSIDER, Host, unpack
from tests.deploy.tools import ROOT, installed, run
from tests.support.programs import require

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"


@pytest.fixture(scope="session")
def storage(tmp_path_factory):
    """In memory, where layers can be overlaid and not copied, whatever the disk's file system."""
    if os.geteuid() != 0:
        pytest.skip("building and running the image needs root")
    folder = tmp_path_factory.mktemp("images")
    run("mount", "--types", "tmpfs", "images", folder)
    yield folder
    run("umount", "--recursive", "--lazy", folder)


@pytest.fixture(scope="session")
def buildah(storage):
    """The buildah command, with a storage of its own that holds the stand-in image `base`."""
    archive = installed("base-image.tar")
    command = (require("buildah"), "--storage-driver", "overlay")
    command += ("--root", storage / "root", "--runroot", storage / "run")
    base = run(*command, "from", "--quiet", "--name", "stand-in", f"tarball:{archive}").strip()
    # The build's pip trusts whom this machine trusts.
    run(*command, "copy", base, CERTIFICATES, CERTIFICATES)
    env = (f"PATH={PATH}", f"PIP_CERT={CERTIFICATES}", "PIP_DISABLE_PIP_VERSION_CHECK=1")
    run(*command, "config", *(f"--env={each}" for each in env), base)
    run(*command, "commit", "--format", "docker", "--rm", base, "base")
    return command


@pytest.fixture(scope="session")
def image(buildah):
    # The OCI format has no place for a health check.
    options = ("--isolation", "chroot", "--format", "docker", "--pull-never", "--tag", "rollseal")
    run(*buildah, "build", *options, "--build-arg", "BASE_IMAGE=localhost/base", ROOT, timeout=900)
    return unpack(buildah, "rollseal")


@pytest.fixture(scope="session")
def redis_image(buildah):
    return unpack(buildah, "base")


@pytest.fixture
def host(buildah, tmp_path):
    for program in ("bwrap", "curl", "ip"):
        require(program)
    namespace = f"rollseal-{uuid.uuid4().hex[:8]}"
    run("ip", "netns", "add", namespace)
    run("ip", "-netns", namespace, "link", "set", "lo", "up")
    for address in (GATEWAY, NEIGHBOUR, OUTSIDER):
        run("ip", "-netns", namespace, "address", "add", address, "dev", "lo")
    run("ip", "-netns", namespace, "route", "add", "default", "via", GATEWAY)
    host = Host(namespace, tmp_path)
    yield host
    for running in host.started:
        running.stop(signal.SIGKILL)
    run("ip", "netns", "delete", namespace)
