"""The JavaScript client at a table: with an honest service, and with an operator who cheats."""

import pytest

import rollseal
from tests.clients.platforms import Tab, everywhere
from tests.clients.relay import refusal
from tests.support.tables import GameMaster, sha256

UNFAIR = "urn:rollseal:unfair"
D20 = "seat.roll({ notation: '1d20' })"


@pytest.fixture(autouse=True)
def _seated(js, ana):
    js.sit(ana)


def roll_elsewhere(member, notation="1d20", **body):
    commitment = member.get(member.path)["commitment"]
    return member.roll(notation, nonce="somebody-elses-nonce", commitment=commitment, **body)


def ids(rolls):
    return [roll["id"] for roll in rolls]


def assert_each_nonce_had_one_commitment(relay):
    pairs = {(body["nonce"], body["commitment"]) for body in relay.rolls}
    assert len(pairs) == len(dict(pairs)) == len({commitment for _, commitment in pairs})


@everywhere
def test_rolls_are_fair_in_one_request_each(js, relay, ana):
    relay.paths.clear()
    dice, character, batch = js("""Promise.all([
        seat.roll({ notation: "2d6+@x", dialect: "foundry", variables: { x: 1 }, hidden: true }),
        seat.character({ options: { extra_die: false }, context: { note: ["é", 1.5, null] } }),
        seat.batch([{ notation: "1d4" }, { notation: "1d6" }]),
    ])""")
    scrapped = js("seat.character({ replaces })", replaces=character["id"])
    assert relay.paths == ["/v1/rolls", "/v1/characters", "/v1/batch", "/v1/characters"]
    for roll, sent in zip((dice, character, batch[1], scrapped), relay.rolls, strict=True):
        secret, nonce, *_ = roll["seed"].split(":")
        assert (sha256(secret), nonce) == (sent["commitment"], sent["nonce"])
    assert_each_nonce_had_one_commitment(relay)
    assert js("(await seat.log()).rolls.map((roll) => seat.madeHere(roll))") == [True] * 5
    assert js("[foreign, late]") == [[], []]


@pytest.mark.parametrize(
    ("locks", "body"),
    [
        ({}, {"ruleset": "utaemia", "options": {}, "attributes": {}}),
        ({}, {"stat_block": "I.Q. 2D6, P.S. 4D6+6", "options": {"extra_die": None}}),
        ({"ruleset": "dnd-4d6", "options": {}, "attributes": {}}, {}),
        ({"attributes": {"p.s.": "2D6 + 6", "PB": None}, "options": {"bonus_dice": False}}, {}),
        ({"races": {"Wood Elf": {"attributes": {"PB": "5D6"}}}}, {"race": "wood elf"}),
    ],
)
def test_an_honest_character_is_never_called_unfair(js, default_service, locks, body):
    gm = GameMaster(default_service.api, **locks)
    bo = gm.seat("Bo")
    js.sit(bo)
    first = js("seat.character(body)", body=body)
    js.sit(gm)
    second = js("seat.character({ ...body, for: bo })", body=body, bo=bo.id)
    assert (second["table"]["owner"], second["replaces"]) == ("Bo", first["id"])
    third = js("seat.character({ replaces, for: bo })", replaces=second["id"], bo=bo.id)
    assert third["attempt"] == 3
    assert js("seat.character(body)", body=body)["table"].get("owner") is None


def swap_the_secret(claims):
    claims["seed"] = "0" * 64 + claims["seed"][64:]
    faces = rollseal.roll("1d20", seed=claims["seed"]).dice[0].rolls
    claims["result"]["dice"][0]["rolls"][0]["face"] = faces[0].face


def swap_the_commitment_too(claims):
    swap_the_secret(claims)
    claims["fair"]["commitment"] = sha256("0" * 64)


def change_the_face(claims):
    die = claims["result"]["dice"][0]["rolls"][0]
    die["face"] = die["face"] % 20 + 1


@everywhere
def test_a_dishonest_answer_is_refused_and_play_goes_on(js, relay):
    def asking(**changes):
        return lambda request: (201, relay.roll(request, **changes))

    def signing(edit):
        def cheat(request):
            roll = relay.roll(request)
            return 201, roll | {"receipt": relay.signed_anew(roll["receipt"], edit)}

        return cheat

    def lengthening_the_nonce(request):
        return 201, relay.roll(request, nonce=request.body["nonce"] + "7")

    earlier = js(D20)
    cheats = [
        (signing(swap_the_secret), "committed to"),
        (signing(swap_the_commitment_too), "committed to"),
        (signing(change_the_face), "dice are not"),
        (signing(lambda claims: claims["table"].update(player="Bo")), "another request"),
        (asking(nonce=None, commitment=None), "not made as a fair roll"),
        (asking(nonce="the-operators-own-nonce"), "your nonce"),
        (lengthening_the_nonce, "your nonce"),
        (asking(notation="1d20-5"), "another request"),
        (asking(dialect="avrae"), "another request"),
        (asking(context={"note": "for fun"}), "another request"),
        (lambda request: (201, earlier), "committed to"),
    ]
    for cheat, fault in cheats:
        relay.cheat_once(cheat)
        problem = js.problem(D20)
        assert (problem["type"], bool(problem["roll"])) == (UNFAIR, True)
        assert fault in problem["message"]
    assert js(D20)["fair"]
    assert_each_nonce_had_one_commitment(relay)


@pytest.mark.parametrize(
    "change",
    [
        {"ruleset": "dnd-3d6", "options": None},
        {"options": {"extra_die": False}},
        {"context": {"a": 1}},
    ],
    ids=str,
)
def test_a_character_under_other_rules_is_refused(js, relay, change):
    relay.cheat = lambda request: (201, relay.roll(request, **change))
    assert js.problem("seat.character({ options: { extra_die: true } })")["type"] == UNFAIR


def test_a_batch_must_come_whole_and_in_order(js, relay):
    for pick in (lambda rolls: rolls[::-1], lambda rolls: rolls[:1], lambda rolls: rolls[:1] * 2):
        relay.cheat = lambda request, pick=pick: (
            201,
            {"rolls": pick(relay.roll(request)["rolls"])},
        )
        assert js.problem("seat.batch([{ notation: 'd6' }, { notation: 'd6' }])")["type"] == UNFAIR


def test_the_signed_result_is_given_and_not_the_copy_beside_it(js, relay, ana):
    relay.cheat = lambda request: (201, relay.roll(request) | {"result": {"total": 99}})
    assert js(D20)["result"] == ana.log()[0]["result"]


def test_a_bad_signature_is_refused(js, relay, default_service):
    def cheat(request):
        roll, other = relay.roll(request), default_service.api.roll()
        return 201, roll | {"receipt": roll["receipt"][:-86] + other["receipt"][-86:]}

    relay.cheat = cheat
    assert "forged" in js.problem(D20)["message"]


@everywhere
def test_no_refusal_gets_the_operator_other_dice(js, relay, ana):
    for status, type in [(422, "invalid-notation"), (403, "forbidden"), (503, "store-unavailable")]:
        relay.cheat = lambda request, answer=refusal(status, type): answer  # noqa: B008
        assert js.problem(D20)["status"] == status
        js.reload()
        js.sit(ana)
    relay.cheat = lambda request: refusal(409, "stale-commitment")
    assert js.problem(D20)["type"] == UNFAIR
    relay.cheat = None
    assert js(D20)["seed"].endswith(relay.rolls[0]["nonce"])
    assert len({(body["nonce"], body["commitment"]) for body in relay.rolls}) == 1


def test_a_roll_that_was_stored_and_then_refused_as_stale_stands(js, relay, ana):
    relay.cheat_once(lambda request: relay.roll(request) and refusal(409, "stale-commitment"))
    assert [js(D20)["id"]] == ids(ana.log())


def test_a_new_commitment_with_no_roll_to_show_for_it_is_unfair(js, relay, ana):
    roll_elsewhere(ana)
    empty = {"rolls": [], "length": 0, "reveals": 0, "changes": 0}
    relay.meddle = lambda request: "/rolls?" in request.path and (200, empty)
    assert "shows no roll" in js.problem(D20)["message"]
    assert js(D20)["sequence"] == 2
    assert_each_nonce_had_one_commitment(relay)


def test_a_log_that_went_back_to_a_backup_raises_no_alarm(js, relay, gm):
    bo = gm.seat("Bo")
    longer = bo.get(bo.path) | {"length": 50}
    relay.meddle = lambda request: request.path == bo.path and (200, longer)
    js.sit(bo)
    assert [js(D20)["sequence"] for _ in range(2)] == [1, 2]


def test_a_commitment_that_comes_round_again_gets_a_new_nonce(js, relay):
    def offer_it_again(request):
        roll, next = relay.roll(request), request.body["commitment"]
        receipt = relay.signed_anew(
            roll["receipt"], lambda claims: claims["fair"].update(next=next)
        )
        return 201, roll | {"receipt": receipt}

    relay.cheat_once(offer_it_again)
    js(D20)
    js.problem(D20)
    first, second = relay.rolls
    assert first["commitment"] == second["commitment"]
    assert first["nonce"] != second["nonce"]


@everywhere
def test_rolls_in_the_players_name_are_reported_once(js, relay, ana, gm):
    gm.roll(**{"for": ana.id})
    theirs = [ana.roll(), roll_elsewhere(ana), roll_elsewhere(ana, hidden=True)]
    mine = js(D20)
    made_here = js("(await seat.log()).rolls.map((roll) => seat.madeHere(roll))")
    assert (ids(js("foreign")), mine["sequence"]) == (ids(theirs), 5)
    assert made_here == [None, False, False, False, True]
    assert_each_nonce_had_one_commitment(relay)


def test_a_roll_made_while_away_is_reported_on_sitting_down(js, relay, ana):
    theirs = roll_elsewhere(ana)
    js.reload()
    js.sit(ana)
    assert ids(js("foreign")) == [theirs["id"]]
    assert js(D20)["sequence"] == len(relay.rolls) + 1


def test_a_roll_with_no_nonce_is_reported_once_on_sitting_down(js, ana):
    theirs = ana.roll()
    js(D20)
    for reported in ([theirs["id"]], []):
        js.reload()
        js.sit(ana)
        assert ids(js("foreign")) == reported


def test_a_reply_that_a_proxy_replaced_is_lost_and_not_refused(js, relay, ana):
    relay.cheat = lambda request: relay.roll(request) and (403, b"<h1>Blocked", "text/html")
    assert js.problem(D20)["status"] == 403
    relay.cheat = None
    assert ids(js("seat.resume()")) == ids(ana.log())
    assert js("seat.log().then(() => foreign)") == []


def test_with_no_one_to_tell_a_foreign_roll_fails_the_call(js, ana):
    js("void (seat = await service.sit(seat.table.id, seat.token))")
    theirs = roll_elsewhere(ana)
    assert js.problem(D20)["roll"]["id"] == theirs["id"]
    assert js(D20)["sequence"] == 2


@everywhere
def test_a_lost_reply_is_found_after_a_reload(js, relay, ana):
    relay.cheat = relay.lose_reply
    assert js.problem(D20)["status"] == 503
    relay.cheat = None
    js.reload()
    js.sit(ana)
    assert js("seat.unanswered()") == [{"path": "/v1/rolls", "body": {"notation": "1d20"}}]
    assert ids(js("seat.resume()")) == ids(ana.log())
    assert js("[seat.unanswered(), await seat.resume(), foreign]") == [[], [], []]
    assert len(ana.log()) == 1


def test_a_later_roll_of_the_same_dice_is_a_new_one(js, relay, ana):
    relay.cheat = relay.lose_reply
    js.problem(D20)
    relay.cheat = None
    new = js(D20)
    assert ids([*js("late"), new]) == ids(ana.log())
    assert (new["sequence"], js("foreign")) == (2, [])
    assert_each_nonce_had_one_commitment(relay)


def test_a_character_whose_reply_was_lost_is_not_scrapped_unseen(js, relay, ana):
    relay.cheat = relay.lose_reply
    js.problem("seat.character()")
    relay.cheat = None
    character = js("seat.character()")
    assert (character["late"], [character["id"]]) == (True, ids(ana.log()))


@pytest.mark.parametrize("js", ["chromium"], indirect=True)
def test_two_tabs_share_a_seat(js, context, relay, ana):
    with context.new_page() as page:
        other = Tab(page)
        other.start(relay.url)
        other.sit(ana)
        for tab in (js, other):
            tab(f"void (globalThis.rolling = Promise.all([1, 2, 3].map(() => {D20})))")
        rolls = js("rolling") + other("rolling")
        assert sorted(ids(rolls)) == sorted(ids(ana.log()))
        assert js("seat.log().then(() => foreign)") == other("seat.log().then(() => foreign)") == []
