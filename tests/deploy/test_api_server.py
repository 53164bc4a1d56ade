"""A server-side dry run against a real API server on loopback. It has no nodes."""

import os
import secrets
import subprocess
from contextlib import contextmanager, suppress

import pytest
import requests
import yaml

from tests.deploy.tools import OVERLAYS, installed, objects, only, render, run, wait_until
from tests.support.programs import require
from tests.support.redis_setups import make_certificates
from tests.support.servers import free_port

DRY_RUN = {"dryRun": "All", "fieldValidation": "Strict"}


@contextmanager
def serving(command, log, **env):
    """Linux shares the processor out by session, and in pytest's an emulated server starves."""
    with log.open("a") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | env, start_new_session=True
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def etcd_command(folder, port, peer_port):
    url, peer_url = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{peer_port}"
    return [
        require("etcd"),
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={url}",
        f"--advertise-client-urls={url}",
        f"--listen-peer-urls={peer_url}",
        f"--initial-advertise-peer-urls={peer_url}",
        f"--initial-cluster=default={peer_url}",
        "--unsafe-no-fsync",
    ]


def api_server_command(folder, port, etcd_port, token, tls):
    program = installed("bin/kube-apiserver")
    key = folder / "service-accounts.pem"
    run(require("openssl"), "genrsa", "-out", key, "2048")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    return [
        program,
        f"--etcd-servers=http://127.0.0.1:{etcd_port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--tls-cert-file={tls.cert}",
        f"--tls-private-key-file={tls.key}",
        f"--token-auth-file={folder}/tokens.csv",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        # No controller runs here to make the namespace's service account.
        "--disable-admission-plugins=ServiceAccount",
        # Both serve heavy traffic, and slow the start.
        "--watch-cache=false",
        "--enable-priority-and-fairness=false",
    ]


class ApiServer:
    """Called directly, as kubectl takes seconds over each call where it is emulated."""

    def __init__(self, port, token, authority):
        self.url = f"https://127.0.0.1:{port}"
        self.session = requests.Session()
        headers = {"Authorization": f"Bearer {token}"}
        self.options = {"headers": headers, "verify": authority, "timeout": 180}

    def is_ready(self):
        with suppress(requests.ConnectionError, requests.Timeout):
            return self.session.get(f"{self.url}/readyz", **self.options).ok
        return False

    def create(self, item, params=DRY_RUN):
        version = item["apiVersion"]
        url = f"{self.url}/{'apis' if '/' in version else 'api'}/{version}"
        resources = self.session.get(url, **self.options).json()["resources"]
        resource = next(each for each in resources if each["kind"] == item["kind"])
        if resource["namespaced"]:
            url += f"/namespaces/{item['metadata']['namespace']}"
        return self.session.post(
            f"{url}/{resource['name']}", json=item, params=params, **self.options
        )

    def assert_accepts(self, item, params=DRY_RUN):
        answer = self.create(item, params)
        assert (answer.status_code, answer.headers.get("Warning")) == (201, None), answer.text


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api-server")
    log, token = folder / "log", secrets.token_hex()
    port, etcd_port, peer_port = free_port(), free_port(), free_port()
    tls = make_certificates(folder)
    server = ApiServer(port, token, tls.ca)
    command = api_server_command(folder, port, etcd_port, token, tls)
    with (
        serving(etcd_command(folder, etcd_port, peer_port), log, ETCD_UNSUPPORTED_ARCH="arm64"),
        serving(command, log, GOGC="off") as process,
    ):

        def is_ready():
            assert process.poll() is None, log.read_text()[-5000:]
            return server.is_ready()

        wait_until(is_ready, lambda: log.read_text()[-5000:], seconds=300)
        server.assert_accepts(only("k8s", "Namespace"), params={})
        yield server


def pod_of(workload):
    """The pod that a controller would make. Pod Security is enforced on pods alone."""
    spec = workload["spec"]["template"]["spec"]
    for claim in workload["spec"].get("volumeClaimTemplates", ()):
        name = claim["metadata"]["name"]
        volume = {"name": name, "persistentVolumeClaim": {"claimName": name}}
        spec.setdefault("volumes", []).append(volume)
    return {"apiVersion": "v1", "kind": "Pod", "metadata": workload["metadata"], "spec": spec}


@pytest.mark.parametrize("overlay", OVERLAYS)
def test_the_server_accepts_every_object_without_a_warning(server, overlay):
    namespace, *rest = yaml.safe_load_all(render(overlay))
    assert (namespace["kind"], len(rest) > 5) == ("Namespace", True)
    for item in rest:
        server.assert_accepts(item)


def test_the_server_refuses_a_misspelt_field(server):
    deployment = only("k8s", "Deployment")
    deployment["spec"]["minReadySecond"] = 5
    assert "unknown field" in server.create(deployment).json()["message"]


def test_restricted_pod_security_admits_the_pods(server):
    for workload in objects("k8s", "Deployment", "StatefulSet"):
        server.assert_accepts(pod_of(workload))


def test_the_namespace_refuses_a_pod_that_is_less_confined(server):
    pod = pod_of(only("k8s", "Deployment"))
    del pod["spec"]["securityContext"]["seccompProfile"]
    assert 'is forbidden: violates PodSecurity "restricted' in server.create(pod).json()["message"]
