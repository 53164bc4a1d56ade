"""Each role against each route."""

import pytest

from tests.support.tables import FRAIL, GameMaster, Member, sha256

# The statuses for the player Ana, for the other player, and for the game master.
MEMBERS, GAME_MASTER_MAKES, GAME_MASTER_DELETES = (200, 200, 200), (403, 403, 201), (403, 403, 204)
OWNED = {"owner_token": "{owner_token}"}
ROUTES = [
    ("GET /v1/tables/{table}", None, MEMBERS),
    ("GET /v1/tables/{table}/rolls", None, MEMBERS),
    ("GET /v1/tables/{table}/rolls?wait=30", None, MEMBERS),
    ("GET /v1/tables/{table}/export?format=jsonl", None, MEMBERS),
    ("GET /v1/tables/{table}/export?format=csv", None, MEMBERS),
    ("GET /v1/receipts/{character}", None, MEMBERS),
    ("GET /v1/characters/{character}", None, MEMBERS),
    ("POST /v1/rolls", {"notation": "1d6", "table": "{table}"}, (201, 201, 201)),
    ("POST /v1/characters", {"table": "{table}"}, (201, 201, 201)),
    ("POST /v1/rolls", {"notation": "1d6", "table": "{table}", "hidden": True}, (201, 201, 201)),
    ("POST /v1/rolls", {"notation": "1d6", "table": "{table}", "for": "{player}"}, (201, 403, 201)),
    ("POST /v1/batch", {"requests": [{"notation": "1d6"}], "table": "{table}"}, (201, 201, 201)),
    ("POST /v1/characters/{character}/final", None, GAME_MASTER_MAKES),
    ("DELETE /v1/characters/{character}/final", None, GAME_MASTER_DELETES),
    ("POST /v1/tables/{table}/races", {"name": "Human"}, GAME_MASTER_MAKES),
    ("POST /v1/tables/{table}/players/{player}/attempts", {"add": 1}, GAME_MASTER_MAKES),
    ("POST /v1/characters", {"table": "{table}", "hidden": True}, GAME_MASTER_MAKES),
    ("POST /v1/characters", {"replaces": "{character}", **OWNED}, (201, 403, 403)),
    ("POST /v1/characters/{character}/compensation", {"to": "Grit", **OWNED}, (201, 403, 403)),
    (
        "POST /v1/characters/{character}/compensation",
        {"to": "Grit", "gm_approved": True},
        GAME_MASTER_MAKES,
    ),
    ("POST /v1/tables/{table}/players", {"name": "Cy"}, GAME_MASTER_MAKES),
    ("POST /v1/tables/{table}/players/{player}/token", None, GAME_MASTER_MAKES),
    ("POST /v1/tables/{table}/players/gm/token", None, GAME_MASTER_MAKES),
    ("POST /v1/tables/{table}/players/{player}/reset", None, GAME_MASTER_MAKES),
    ("POST /v1/tables/{table}/rolls/2/reveal", None, GAME_MASTER_MAKES),
    ("DELETE /v1/tables/{table}/players/{player}", None, GAME_MASTER_DELETES),
    ("DELETE /v1/tables/{table}", None, GAME_MASTER_DELETES),
]


@pytest.fixture(scope="module")
def other_tables_tokens(api):
    other = GameMaster(api)
    return {"another table's game master": other.token, "its Ana": other.seat("Ana").token}


@pytest.mark.parametrize(("route", "body", "statuses"), ROUTES)
def test_each_role_gets_its_due(api, gm, ana, bo, other_tables_tokens, route, body, statuses):
    removed, old_ana, old_gm = gm.seat("Gone"), ana, gm.token
    gm.remove(removed)
    ana, gm.token = gm.new_token_for(ana), gm.new_token_for(gm).token
    character = ana.character(ruleset=FRAIL)
    gm.roll(hidden=True)

    names = {"table": gm.table, "player": ana.id, "character": character["id"]}
    names["owner_token"] = character["owner_token"]
    method, path = route.format_map(names).split()
    body = body and {
        field: value.format_map(names) if isinstance(value, str) else value
        for field, value in body.items()
    }

    def status_with(token):
        return api.holding(token).send(method, path, body).status_code

    def state():
        return gm.get(gm.path), gm.page()

    refused = {
        "a wrong token": "wrong",
        "a player's id": ana.id,
        "a player's secret behind the game master's id": "gm." + ana.token.partition(".")[2],
        "the hash that is stored": f"{ana.id}.{sha256(ana.token)}",
        "the character's owner_token": character["owner_token"],
        "a removed player": removed.token,
        "a player's replaced token": old_ana.token,
        "the game master's replaced token": old_gm,
        **other_tables_tokens,
    }
    members = dict(zip((ana.token, bo.token, gm.token), statuses, strict=True))
    refused |= {token: token for token, status in members.items() if status == 403}
    before = state()
    assert status_with(None) == 401
    assert {who: status_with(token) for who, token in refused.items()} == dict.fromkeys(
        refused, 403
    )
    assert state() == before
    for token, status in members.items():
        if status != 403:
            assert status_with(token) == status


def test_every_route_of_a_table_is_tried_above(api):
    documented = {
        f"{method.upper()} {path}"
        for path, operations in api.get("/openapi.json")["paths"].items()
        for method in operations
        if path.startswith("/v1/tables/") and method != "parameters"
    }
    tried = {
        route.partition("?")[0].replace("{table}", "{id}").replace("/2/", "/{sequence}/")
        for route, _, _ in ROUTES
    }
    assert documented
    assert documented <= tried


def test_a_table_that_does_not_exist_is_not_found(api, gm):
    lost = Member(api.url, gm.token, "0" * 32)
    lost.get(lost.path, 404)
    lost.roll(expect=404)
