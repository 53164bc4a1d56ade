"""The Ingress lists the public paths, so a new route must be listed too, or be private."""

import pytest

from rollseal.app import create_app
from rollseal.config import read_settings
from rollseal.server.startup import prepare
from tests.deploy.tools import SHARES_THE_IMAGE, only

pytestmark = SHARES_THE_IMAGE

PRIVATE = {"/metrics", "/readyz"}


def by_segment(path, route):
    below = path["pathType"] == "Prefix" and route.startswith(path["path"].rstrip("/") + "/")
    return below or route == path["path"]


def by_character(path, route):
    """As Traefik matches."""
    return route.startswith(path["path"]) if path["pathType"] == "Prefix" else route == path["path"]


@pytest.mark.parametrize("covers", [by_segment, by_character])
def test_the_ingress_lets_in_every_route_but_the_private_ones(tmp_path, covers):
    settings = read_settings({"ROLLSEAL_DATA_DIR": str(tmp_path)})
    prepare(settings)
    routes = {rule.rule for rule in create_app(settings).url_map.iter_rules()}
    paths = only("k8s", "Ingress")["spec"]["rules"][0]["http"]["paths"]

    assert {route for route in routes if not any(covers(path, route) for path in paths)} == PRIVATE
