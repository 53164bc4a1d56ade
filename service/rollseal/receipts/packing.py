"""A signed token in few bytes, without loss."""

import zlib

from rollseal.receipts.encoding import to_base64url


def pack(token: str) -> bytes:
    return b"\x01" + zlib.compress(token.encode())


def unpack(packed: bytes) -> str:
    return zlib.decompress(packed[1:]).decode()


def as_text(packed: bytes) -> str:
    return "rs1." + to_base64url(packed[1:])
