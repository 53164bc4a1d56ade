"""Ids, and tokens that are stored only as hashes."""

import hmac
import os

from rollseal.receipts.encoding import sha256_hex
from rollseal.store.interface import TAG_DIGITS


def tag_of(id: str) -> str:
    """Things whose ids start alike lie in one slot of a cluster, so one write can change them."""
    return id[:TAG_DIGITS]


def new_tag() -> str:
    return os.urandom(TAG_DIGITS // 2).hex()


def new_id(tag: str = "") -> str:
    return tag + os.urandom(16 - len(tag) // 2).hex()


def new_token() -> str:
    return os.urandom(24).hex()


def matches(token: str, token_hash: str | None) -> bool:
    return token_hash is not None and hmac.compare_digest(sha256_hex(token), token_hash)
