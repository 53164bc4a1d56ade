"""The signing keys on disk."""

import logging
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from rollseal.errors import SettingsError
from rollseal.receipts.jws import Signer
from rollseal.receipts.keyring import PURPOSES, Keyring
from rollseal.receipts.public_keys import PublicKeys, Purpose

log = logging.getLogger(__name__)

_RECHECK_SECONDS = 1


def read_keyring(path: Path) -> Keyring:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Keyring)
    except FileNotFoundError:
        raise SettingsError(
            f"The key file {path} does not exist. Restore it, or run `rollseal keys new`."
        ) from None
    except OSError as error:
        raise SettingsError(f"The key file {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        # Only the place: the decoder's own words can quote part of a key.
        _, _, place = str(error).rpartition(" - at ")
        where = f" at {place}" if place.startswith("`$.keys[") else ""
        raise SettingsError(
            f"The key file {path} is damaged{where}. Restore it from a backup."
        ) from None


def create_keyring(path: Path) -> bool:
    """False if the file exists. Of several processes that race here, exactly one makes it."""
    if path.exists():
        return False
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = _draft(path, Keyring.make(int(time.time())))
    try:
        os.link(draft, path)
    except FileExistsError:
        return False
    finally:
        draft.unlink()
    _sync_folder(path)
    return True


def write_keyring(path: Path, keyring: Keyring) -> None:
    """Keeps the file's owner and mode, or a rotation by root would lock the service out."""
    path = path.resolve()
    before, draft = path.stat(), _draft(path, keyring)
    draft.chmod(before.st_mode)
    if hasattr(os, "chown"):  # on Windows a file takes its rights from its folder
        with suppress(PermissionError):
            os.chown(draft, before.st_uid, before.st_gid)
    draft.replace(path)
    _sync_folder(path)


def _draft(path: Path, keyring: Keyring) -> Path:
    """A whole copy beside `path`, which only its owner can read."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".keys", delete=False) as file:
        file.write(msgspec.json.format(msgspec.json.encode(keyring)) + b"\n")
        file.flush()
        os.fsync(file.fileno())
    return Path(file.name)


def _sync_folder(path: Path) -> None:
    try:
        folder = os.open(path.parent, os.O_RDONLY)
    except PermissionError:  # Windows opens no folder
        return
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


class LiveKeys:
    """The keys of a running service. It follows the file, so rotation needs no restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._recheck_at = time.monotonic() + _RECHECK_SECONDS
        self._complaint = ""
        self._adopt(read_keyring(path))

    def signer(self, purpose: Purpose) -> Signer:
        self._follow_file()
        return self._signers[purpose]

    def public(self) -> PublicKeys:
        self._follow_file()
        return self._public

    def _adopt(self, keyring: Keyring) -> None:
        self._keyring = keyring
        self._signers = {purpose: Signer(keyring.active(purpose)) for purpose in PURPOSES}
        self._public = keyring.public()

    def _follow_file(self) -> None:
        if time.monotonic() >= self._recheck_at:
            self.reread()

    def reread(self) -> None:
        self._recheck_at = time.monotonic() + _RECHECK_SECONDS
        try:
            keyring = read_keyring(self._path)
        except SettingsError as error:
            if error.detail != self._complaint:
                log.error("%s The keys read before stay in use.", error.detail)
            self._complaint = error.detail
            return
        self._complaint = ""
        if keyring != self._keyring:
            self._adopt(keyring)
            log.info("The key file changed, and its keys are now in use")
