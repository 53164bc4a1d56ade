"""Debian's Chromium, in which every test also proves that the page is clean and keeps to itself."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parent / "node_modules/axe-core/axe.min.js"
PATIENCE_MS = 20_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture
def api(default_service):
    return default_service.api


@pytest.fixture
def visitor(browser, default_service):
    """Opens a page for another person, who shares no storage with the others."""
    contexts, faults = [], []

    def arrive(url=default_service.url, **options):
        context = browser.new_context(base_url=url, reduced_motion="reduce", **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        context.on("console", lambda message: faults.extend(_console_faults(message)))
        contexts.append(context)
        return context.new_page()

    yield arrive
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visitor):
    return visitor()


@pytest.fixture(scope="session")
def axe_source():
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm install --prefix tests/web`")
    return AXE.read_text()


def _console_faults(message):
    """A load from another origin breaks the Content-Security-Policy, and so shows here."""
    url = message.location["url"]
    is_own_file = "/static/" in url or "/docs" in url
    is_refusal = message.text.startswith("Failed to load") and not is_own_file
    if message.type in ("error", "warning") and not is_refusal:
        yield f"{message.text} ({url})"
