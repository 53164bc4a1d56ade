"""The page, and the browser for the API's spec."""

from rollseal.web import api_browser, pages
from rollseal.web.pages import CHARGE, LOOK_UP, error_page

__all__ = ["BLUEPRINTS", "CHARGE", "LOOK_UP", "error_page"]

BLUEPRINTS = (pages.routes, api_browser.routes)
