"""Debian's Chromium, as cheap to run as it can be."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import require

HOME_NETWORK_HOST = "dice.test"
FLAGS = [
    # No name resolves but the one that stands for this machine on a home network.
    f"--host-resolver-rules=MAP {HOME_NETWORK_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
    # A test's pages do not live long enough to repay compiling their scripts.
    "--js-flags=--no-sparkplug --no-maglev --no-turbofan --single-threaded",
    # With the whole browser, each window would load two pages of its own for its address bar.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,HttpsUpgrades",
]


@contextmanager
def chromium():
    """The headless shell is the same engine, and takes a quarter less time."""
    program = shutil.which("chromium-headless-shell") or require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)
