"""What is done before the app is made. Several processes may do it at once."""

import logging

from rollseal.config import Settings
from rollseal.errors import SettingsError
from rollseal.ledger.key_file import create_keyring, read_keyring
from rollseal.store.opening import prepare_store

log = logging.getLogger(__name__)


def prepare(settings: Settings) -> None:
    """Makes the keys and the database if need be, and fails now if a worker would later."""
    try:
        # Never beside stored rolls: new keys would call all their receipts invalid.
        may_make_keys = settings.makes_own_keys and not settings.database.exists()
        made_keys = may_make_keys and create_keyring(settings.key_file)
    except OSError as error:
        raise SettingsError(
            f"The data folder {settings.data_dir} cannot be used ({error.strerror}). "
            "Mend it, or set ROLLSEAL_DATA_DIR."
        ) from None
    read_keyring(settings.key_file)
    prepare_store(settings)
    if made_keys:
        log.warning("Made new keys in %s. Back it up; every replica needs it", settings.key_file)
