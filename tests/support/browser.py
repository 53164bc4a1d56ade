"""Debian's Chromium, as cheap to run as it can be."""

import shutil

from tests.support.programs import require

FLAGS = [
    "--disable-gpu",
    # A test's pages do not live long enough to repay compiling their scripts.
    "--js-flags=--no-sparkplug --no-maglev --no-turbofan --single-threaded",
    # With the whole browser, each window would load two pages of its own for its address bar.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,HttpsUpgrades",
]


def launch_chromium(playwright, *flags):
    """The headless shell is the same engine, and takes a quarter less time."""
    program = shutil.which("chromium-headless-shell") or require("chromium")
    return playwright.chromium.launch(executable_path=program, args=[*FLAGS, *flags])
