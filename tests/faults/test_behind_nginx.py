"""Through a real nginx: as we ship it, and with its defaults, which speak HTTP/1.0 upstream."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from tests.faults.test_connections import BODY, HEAD, answer_on, begin
from tests.support.nginx import Nginx
from tests.support.servers import Service, eventually

ANY_SIZE = "client_max_body_size 0;"
# Without a file to spool to, nginx reads an answer only as fast as its caller does.
NO_SPOOL = "proxy_max_temp_file_size 0;"


@pytest.fixture(params=[True, False], ids=["shipped", "defaults"])
def nginx_before(request, tmp_path):
    with ExitStack() as running:
        yield lambda service, extra="": running.enter_context(
            Nginx(tmp_path / "nginx", service.port, shipped=request.param, extra=extra)
        )


def connections_to(service):
    """The ports of the callers that are connected to it."""
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    own, established = f":{service.port:04X}", "01"
    return {each[2] for each in sockets if each[1].endswith(own) and each[3] == established}


def test_an_idle_connection_outlasts_the_deadline_for_headers(tmp_path):
    with Service(tmp_path) as service, Nginx(tmp_path / "nginx", service.port) as nginx:
        eventually(lambda: not connections_to(service))
        nginx.api.roll()
        kept = connections_to(service)
        with begin(service, HEAD + BODY) as slow:
            assert answer_on(slow)[0] == 201
            slow.sendall(HEAD[:40])
            assert slow.recv(1) == b"", "a second request's headers have the short deadline too"
        nginx.api.roll()
        assert connections_to(service) == kept
        assert len(kept) == 1

        began = time.monotonic()
        service.process.terminate()
        assert service.process.wait(60) == 0
        assert time.monotonic() - began < 14, "the idle connection held the stop to its limit"


@pytest.fixture(scope="module")
def exhausted(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("exhausted"), rate_limit="1/hour") as service:
        service.api.roll()
        yield service


def test_an_early_refusal_arrives_whole(nginx_before, default_service, exhausted):
    for service, status in ((default_service, 413), (exhausted, 429)):
        nginx = nginx_before(service, ANY_SIZE)
        for _ in range(10):
            nginx.api.roll(" " * 4_000_000, expect=status)


@pytest.mark.parametrize("connection", ["close", "keep-alive"])
def test_an_early_refusal_reaches_a_caller_who_sends_all_before_reading(exhausted, connection):
    head = HEAD.replace(
        b"%d\r\n" % len(BODY), b"20000000\r\nConnection: %s\r\n" % connection.encode()
    )
    with begin(exhausted, head + bytes(20_000_000)) as caller:
        assert answer_on(caller)[0] == 429


@pytest.fixture(scope="module")
def exporter(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("exporter")) as service:
        yield service


def long_table(service):
    """Its first rolls overfill every buffer on the way, so the rest are not read until they are."""
    table = service.api.post("/v1/tables", {"name": "North"})
    master = service.api.holding(table["gm_token"])
    with ThreadPoolExecutor(4) as pool:
        for notation, count in (("9990d4000000000", 30), ("1d6", 120)):
            list(pool.map(lambda each: master.roll(each, table=table["id"]), [notation] * count))
    return f"/v1/tables/{table['id']}", table["gm_token"]


def kill_the_worker(service, *_):
    master = service.process.pid
    os.kill(int(Path(f"/proc/{master}/task/{master}/children").read_text()), signal.SIGKILL)


def delete_the_table(service, path, token):
    service.api.holding(token).delete(path)


def test_an_export_that_breaks_off_does_not_look_complete(nginx_before, exporter):
    path, token = long_table(exporter)
    api = nginx_before(exporter, NO_SPOOL).api.holding(token)
    assert api.send("GET", f"{path}/export?format=jsonl").content.count(b"\n") == 151

    for mishap in (kill_the_worker, delete_the_table):
        with api.send("GET", f"{path}/export?format=jsonl", stream=True) as download:
            assert download.status_code == 200
            mishap(exporter, path, token)
            with pytest.raises(requests.exceptions.ChunkedEncodingError):
                list(download.iter_content(1 << 20))
