"""Chooses the store and wires the service up."""

from functools import partial

from flask import Flask, request

from rollseal import web
from rollseal.api.application import Application
from rollseal.api.call import Call, Service
from rollseal.api.edge import Edge
from rollseal.api.spec import add_api
from rollseal.config import Settings
from rollseal.ledger.key_file import LiveKeys
from rollseal.ledger.ledger import Caller, Ledger
from rollseal.ledger.rolls.answers import ShownRoll
from rollseal.ledger.rolls.dice import look_up
from rollseal.load.heavy import HeavyRequests
from rollseal.load.rate_limit import Rate, RateLimit
from rollseal.receipts.encoding import sha256_hex
from rollseal.store import Store
from rollseal.store.redis_backend import RedisBackend
from rollseal.store.redis_url import connection_pool
from rollseal.store.sqlite_backend import SqliteBackend


def open_store(settings: Settings) -> Store:
    if settings.redis_url is None:
        return Store(SqliteBackend(settings.database))
    pool = connection_pool(settings.redis_url, settings.redis_password)
    return Store(RedisBackend(pool, settings.redis_replicas))


def create_app(settings: Settings) -> Flask:
    """One worker's app. `prepare` has run."""
    store = open_store(settings)
    app = Application()
    app.extensions["rollseal"] = service = Service(
        ledger=Ledger(store, LiveKeys(settings.key_file), settings.issuer, settings.keep_seconds),
        rate_limit=RateLimit(store, Rate(*settings.rate_limit)) if settings.rate_limit else None,
        api_key_hashes=frozenset(map(sha256_hex, settings.api_keys)),
        trusted_proxies=settings.trusted_proxies,
    )
    app.extensions[web.LOOK_UP] = partial(_look_up_for_page, service)
    add_api(app)
    for blueprint in web.BLUEPRINTS:
        app.register_blueprint(blueprint)
    in_turns = HeavyRequests(app.wsgi_app, lambda environ: Call(service, environ).who())
    app.wsgi_app = Edge(in_turns, settings.cors_origins)  # type: ignore[method-assign]
    return app


def _look_up_for_page(service: Service, roll_id: str) -> ShownRoll:
    Call(service, request.environ).charge()
    return look_up(service.ledger, Caller(), roll_id)
