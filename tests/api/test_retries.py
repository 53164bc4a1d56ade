from uuid import uuid4

import pytest

from tests.support.tables import GameMaster


@pytest.fixture
def key():
    return str(uuid4())


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/rolls", {"notation": "1d20", "context": {"a": 1, "b": 2.5}}),
        ("/v1/characters", {"stat_block": "P.S. 4D6", "ruleset": "palladium"}),
        ("/v1/batch", {"requests": [{"notation": "1d20"}, {}]}),
        ("/v1/tickets", {"request": {"notation": "1d20"}, "nonce_hash": "a" * 64}),
        ("/v1/tables", {"name": "North", "max_attempts": 2}),
    ],
)
def test_a_retry_on_any_replica_gets_the_first_answer(api, replica, key, path, body):
    first = api.send("POST", path, body, key=key)
    again = replica.api.send("POST", path, dict(reversed(body.items())), key=key)
    assert (first.status_code, again.status_code) == (201, 201)
    assert (again.content, again.headers["Location"]) == (first.content, first.headers["Location"])
    assert api.post(path, body, key=str(uuid4())) != first.json()


def test_a_retried_follow_up_is_no_conflict(api, key):
    rolled = api.character(seed="low-14")
    assert api.compensate(rolled, key=key, to="ME") == api.compensate(rolled, key=key, to="ME")
    rolled = api.character()
    body = {"replaces": rolled["id"], "owner_token": rolled["owner_token"], "key": str(uuid4())}
    assert api.character(**body) == api.character(**body)


def test_a_key_serves_one_body_and_route(api, key):
    api.roll("1d20", key=key)
    assert api.roll("1d100", 422, key=key)["type"] == "urn:rollseal:idempotency-key-reused"
    assert api.character(422, key=key)["field"] == "Idempotency-Key"


def test_a_key_serves_one_route_wherever_its_record_lies(api, key):
    gm, other = GameMaster(api), str(uuid4())
    gm.roll(key=key)
    gm.post("/v1/rolls", {"notation": "2d6"}, 422, key=key)
    gm.post(f"{gm.path}/players/gm/token", expect=422, key=key)
    gm.post("/v1/rolls", {"notation": "2d6"}, key=other)
    assert gm.roll(expect=422, key=other)["field"] == "Idempotency-Key"
    assert len(gm.log()) == 1


def test_a_retry_at_a_deleted_table_finds_nothing(api, key):
    gm, seating, making = GameMaster(api), str(uuid4()), str(uuid4())
    made = api.post("/v1/tables", {"name": "Brief"}, key=making)
    gm.roll(key=key)
    gm.post(f"{gm.path}/players", {"name": "Ana"}, key=seating)
    gm.delete(gm.path)
    api.holding(made["gm_token"]).delete(f"/v1/tables/{made['id']}")
    gm.roll(expect=404, key=key)
    gm.post(f"{gm.path}/players", {"name": "Ana"}, 404, key=seating)
    api.post("/v1/tables", {"name": "Brief"}, 404, key=making)


def test_a_refused_request_does_not_spend_its_key(api, key):
    api.roll("1d", 422, key=key)
    assert api.roll("1d6", key=key)["origin"] == "server"


def test_a_key_is_scoped_to_the_callers_credentials(api, key):
    assert api.character(key=key) != api.holding("another").character(key=key)


@pytest.mark.parametrize("key", ["1", "retry-1", "0" * 36, "x" * 201])
def test_a_guessable_key_is_refused(api, key):
    assert "UUID" in api.roll(expect=422, key=key)["detail"]


def test_no_token_or_key_is_stored_in_the_clear(service, store_settings, request, key):
    rolled = service.api.character(key=key)
    if not store_settings:
        servers = [service]
    elif request.config.getoption("cluster"):
        servers = request.getfixturevalue("cluster").nodes
    else:
        servers = [request.getfixturevalue("redis_server")]
    files = [path for each in servers for path in each.folder.rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files)
    assert rolled["id"][4:].encode() in stored
    assert rolled["owner_token"].encode() not in stored
    assert key.encode() not in stored
