"""What is done before the app is made. Several processes may do it at once."""

import fcntl
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rollseal.config import Settings
from rollseal.errors import SettingsError
from rollseal.ledger.key_file import create_keyring, read_keyring
from rollseal.store.redis_checks import inspect_redis
from rollseal.store.redis_url import connection_pool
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
            with _locked(settings.data_dir):
                create_database(settings.database)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else f"{settings.database}: {error}"
        raise SettingsError(
            f"The data folder {settings.data_dir} cannot be used ({cause}). "
            "Mend it, or set ROLLSEAL_DATA_DIR."
        ) from None
    if settings.redis_url is not None:
        inspect_redis(connection_pool(settings.redis_url, settings.redis_password))
    if made_keys:
        log.warning("Made new keys in %s. Back it up; every replica needs it", settings.key_file)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
