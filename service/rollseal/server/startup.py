"""What is done once, before any worker starts."""

import logging
import multiprocessing
import sqlite3
from contextlib import suppress
from multiprocessing.connection import Connection

from rollseal.config import Settings
from rollseal.errors import SettingsError
from rollseal.ledger.key_file import create_keyring, read_keyring
from rollseal.store.sqlite_file import create_database

log = logging.getLogger(__name__)


def prepare(settings: Settings) -> None:
    """Makes the keys and the database if need be, and fails now if a worker would later."""
    try:
        # Never beside stored rolls: new keys would call all their receipts invalid.
        may_make_keys = settings.makes_own_keys and not settings.database.exists()
        made_keys = may_make_keys and create_keyring(settings.key_file)
        read_keyring(settings.key_file)
        if settings.redis_url is None:
            settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
            create_database(settings.database)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else f"{settings.database}: {error}"
        raise SettingsError(
            f"The data folder {settings.data_dir} cannot be used ({cause}). "
            "Mend it, or set ROLLSEAL_DATA_DIR."
        ) from None
    if settings.redis_url is not None:
        _check_redis(settings.redis_url, settings.redis_password)
    if made_keys:
        log.warning("Made new keys in %s. Back it up; every replica needs it", settings.key_file)


def _check_redis(url: str, password: str | None) -> None:
    """In a child process: workers must import redis only after gevent has patched them."""
    forking = multiprocessing.get_context("fork")
    receiver, sender = forking.Pipe(duplex=False)
    child = forking.Process(target=_send_complaint, args=(sender, url, password))
    with sender:
        child.start()
    child.join()
    with receiver, suppress(EOFError):  # no complaint
        raise SettingsError(receiver.recv())


def _send_complaint(sender: Connection, url: str, password: str | None) -> None:
    from rollseal.store.redis_checks import inspect_redis
    from rollseal.store.redis_url import connection_pool

    try:
        inspect_redis(connection_pool(url, password))
    except SettingsError as error:
        sender.send(error.detail)
