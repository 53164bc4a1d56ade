"""What a user does while the page is still loading is neither lost, repeated nor undone."""

from playwright.sync_api import expect

from tests.web.steps import (
    button,
    fill_in,
    form,
    hold_requests,
    latest,
    marks,
    press,
    roll_character,
    roll_dice,
    until,
)


def let_it_answer(page, release, pattern):
    with page.expect_response(pattern):
        release()
    page.wait_for_timeout(300)  # for what should not follow from it


def test_nothing_is_sent_or_lost_before_the_script_comes(page):
    release = hold_requests(page, "**/pages/gm.js")
    page.goto("/gm", wait_until="commit")
    page.get_by_label("Dice", exact=True).check()
    expect(button(page, "Make ticket")).to_be_disabled()

    release()

    expect(button(page, "Make ticket")).to_be_enabled()
    expect(page.get_by_label("Notation")).to_be_visible()


def test_a_roll_under_way_when_the_rules_come_is_not_taken_for_a_lost_one(page):
    release_rules, sent = hold_requests(page, "**/v1/rulesets"), []
    page.route("**/v1/rolls", lambda route: sent.append(route))
    page.goto("/")
    fill_in(form(page, "Dice"), notation="1d1")
    press(page, "Roll dice")
    until(page, lambda: sent)

    let_it_answer(page, release_rules, "**/v1/rulesets")

    [only] = sent
    only.continue_()
    expect(marks(page)).to_contain_text("A loose roll.")
    expect(marks(page)).not_to_contain_text("Asked for earlier.")


def test_the_tabs_last_roll_does_not_displace_one_chosen_from_the_history(page):
    page.goto("/")
    roll_character(page)
    roll_dice(page, "1d1")
    release_rules = hold_requests(page, "**/v1/rulesets")
    page.reload()
    release_verdict = hold_requests(page, "**/v1/receipts/verify")
    with page.expect_request("**/v1/receipts/verify"):
        page.locator("#characters a").click()

    let_it_answer(page, release_rules, "**/v1/rulesets")
    release_verdict()

    expect(page.locator(".score")).to_have_count(8)


def test_the_tabs_last_roll_does_not_displace_a_newer_total(page):
    page.goto("/")
    roll_dice(page, "1d1")
    release = hold_requests(page, "**/v1/receipts/verify")
    with page.expect_request("**/v1/receipts/verify"):
        page.reload()
    roll_dice(page, "2d1")

    let_it_answer(page, release, "**/v1/receipts/verify")

    expect(latest(page)).to_have_text("Total: 2")
