import pytest

from tests.support.tables import FRAIL, GameMaster, claims_of

OGRE = {"PS": "4d6+4", "PB": "2d6"}
BY_THE_BOOK = {"extra_die": False, "reroll_ones": False}
GIANTS = {"name": "palladium", "attributes": ["IQ"], "method": {"type": "pool", "dice": "9d6"}}


@pytest.fixture(scope="module")
def locked(api):
    return GameMaster(api, ruleset="palladium", options=BY_THE_BOOK, attributes=OGRE).seat("Ana")


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"ruleset": "Palladium", "options": BY_THE_BOOK, "attributes": OGRE},
        {"attributes": {"p.s.": "4D6 + 4", "Physical Beauty": "2D6", "IQ": "3d6"}},
        {"stat_block": "P.S. 4D6+4, P.B. 2D6"},
        {"options": {}, "attributes": {}},
        {"ruleset": None, "options": None, "attributes": None},
    ],
)
def test_a_character_is_rolled_under_the_locks_whether_or_not_it_repeats_them(api, locked, body):
    expected = api.character(ruleset="palladium", options=BY_THE_BOOK, attributes=OGRE)["request"]
    assert locked.character(**body)["request"] == expected


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"ruleset": "utaemia"}, "ruleset"),
        ({"ruleset": "palladium-book"}, "ruleset"),
        ({"ruleset": GIANTS}, "ruleset"),
        ({"options": {"extra_die": True}}, "options"),
        ({"options": {**BY_THE_BOOK, "low_basis": "dice"}}, "options"),
        ({"attributes": {**OGRE, "IQ": "30"}}, "attributes"),
        ({"attributes": {"PS": "4d6+4"}}, "attributes"),
        ({"stat_block": "P.S. 9D6, P.B. 2D6"}, "stat_block"),
    ],
)
def test_a_character_against_a_lock_is_refused_and_costs_no_attempt(locked, body, field):
    first = locked.character()
    refusal = locked.character(422, **body)
    assert (refusal["type"], refusal["field"]) == ("urn:rollseal:table-lock", field)
    locked.scrap(first, 422, **body)
    assert locked.character()["attempt"] == first["attempt"] + 1


@pytest.mark.parametrize(
    "lock", [{"options": BY_THE_BOOK}, {"attributes": OGRE}, {"stat_block": "P.S. 4D6+4"}]
)
def test_locking_options_or_racial_dice_locks_the_rule_set(api, lock):
    gm = GameMaster(api, **lock)
    assert gm.made["locks"]["ruleset"] == "palladium"
    assert gm.seat("Ana").character(422, ruleset=GIANTS)["field"] == "ruleset"


def test_empty_locks_fix_humans_and_the_usual_options(api):
    ana = GameMaster(api, attributes={}, options={}).seat("Ana")
    ana.character(422, attributes=OGRE)
    ana.character(422, options=BY_THE_BOOK)
    assert ana.character()["request"] == api.character()["request"]


def test_what_is_not_locked_is_free(api):
    ana = GameMaster(api, ruleset="palladium").seat("Ana")
    request = ana.character(attributes=OGRE, options=BY_THE_BOOK)["request"]
    assert (request["attributes"]["PS"], request["options"]["extra_die"]) == ("4d6+4", False)
    ana.roll("1d100")


@pytest.mark.parametrize("ruleset", [FRAIL, "utaemia", "dnd-4d6"])
def test_any_rule_set_can_be_locked(api, ruleset):
    ana = GameMaster(api, ruleset=ruleset, options={}, attributes={}).seat("Ana")
    assert ana.character()["request"] == api.character(ruleset=ruleset)["request"]
    ana.character(422, ruleset={**FRAIL, "method": {"type": "pool", "dice": "9d6"}})


@pytest.mark.parametrize(
    "lock",
    [
        {"ruleset": "chess"},
        {"ruleset": "utaemia", "attributes": OGRE},
        {"options": {"extra_dice": True}},
        {"attributes": {"PS": "lots"}},
        {"max_attempts": 0},
    ],
)
def test_a_lock_that_no_one_could_roll_under_is_refused(api, lock):
    api.post("/v1/tables", {"name": "Friday night", **lock}, 422)


def test_no_one_brings_a_seed_to_a_table(gm, ana):
    for member in (gm, ana):
        assert member.roll(expect=422, seed="7")["field"] == "seed"
        assert member.character(422, seed="7")["field"] == "seed"
    first = ana.character()
    unnamed_table = {"replaces": first["id"], "owner_token": first["owner_token"], "seed": "7"}
    assert ana.post("/v1/characters", unnamed_table, 422)["field"] == "seed"


def test_a_batch_brings_no_character_and_no_seed_to_a_table(ana):
    first = ana.character()
    for request in (
        {"notation": "1d6", "table": ana.table},
        {"table": ana.table},
        {"replaces": first["id"], "owner_token": first["owner_token"]},
    ):
        ana.post("/v1/batch", {"requests": [request]}, 422)
    ana.post("/v1/batch", {"requests": [{}], "table": ana.table}, 422)
    ana.post("/v1/batch", {"requests": [{"notation": "1d6", "seed": 7}], "table": ana.table}, 422)
    [loose] = ana.post("/v1/batch", {"requests": [{"ruleset": "palladium"}]})["rolls"]
    assert "table" not in claims_of(loose["receipt"])
    assert len(ana.log()) == 1
