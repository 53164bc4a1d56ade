"""examples/tabletop, in Chromium, on an origin other than the service's."""

import mimetypes
import re
from pathlib import Path

import pytest

from tests.clients.relay import Server, refusal

TABLETOP = Path(__file__).parents[2] / "examples" / "tabletop"


class Site(Server):
    def __init__(self, service_url):
        super().__init__()
        self.service_url = service_url

    def answer(self, request):
        file = TABLETOP / ("tabletop.js" if request.path == "/tabletop.js" else "index.html")
        text = file.read_text().replace("http://127.0.0.1:8000", self.service_url)
        return 200, text.encode(), mimetypes.guess_type(file)[0]


@pytest.fixture
def page(shared_page, relay, ana):
    with Site(relay.url) as site:
        shared_page.goto(site.url)
        shared_page.get_by_label("link").fill(f"{relay.url}/table/{ana.table}#token={ana.token}")
        shared_page.get_by_role("button", name="Sit down").click()
        yield shared_page


def roll(page, notation):
    page.get_by_label("Dice").fill(notation)
    page.get_by_role("button", name="Roll").click()


def line(page, number=0):
    return page.get_by_role("listitem").nth(number).text_content()


def warning(page):
    return page.locator("[role=alert]:not(:empty)").text_content()


def test_it_rolls_across_origins_and_shows_the_verified_results(page, gm):
    roll(page, " 2D6 + 3 [<b>fire</b>] ")
    assert line(page) == f"Ana: {gm.page(wait=20)['rolls'][0]['result']['text']}"
    assert page.locator("b").count() == 0
    secret = gm.roll(hidden=True)
    assert line(page, 1) == "A hidden roll"
    gm.reveal(2)
    assert line(page, 2).endswith(secret["result"]["text"])


def test_it_shows_why_a_notation_is_refused(page, ana):
    roll(page, "2d6+")
    assert warning(page) == ana.roll("2d6+", expect=422)["detail"]


@pytest.mark.parametrize("status", [408, 429, 503])
def test_a_lost_reply_is_retried_and_is_one_roll(page, relay, ana, status):
    relay.cheat_once(lambda request: relay.roll(request) and refusal(status))
    with page.expect_response(lambda response: response.status == 201):
        roll(page, "10d100")
    [only] = ana.log()
    assert line(page) == f"Ana: {only['result']['text']}"


@pytest.mark.parametrize(
    "change",
    [{"nonce": "a-lucky-nonce-of-mine"}, {"notation": "1d20+100"}, {"context": {"turn": 1}}],
    ids=str,
)
def test_it_warns_of_another_roll_than_the_players(page, relay, change):
    relay.cheat = lambda request: (201, relay.roll(request, **change))
    roll(page, "1d20")
    assert re.search("did not roll fairly|not made here", warning(page))
