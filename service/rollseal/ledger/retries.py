"""Idempotency: a first answer is kept for a day, sealed under the caller's own key."""

from hashlib import sha256
from typing import Any

import msgspec
from nacl.secret import Aead

from rollseal.errors import KeyReusedError
from rollseal.receipts.encoding import from_base64url, to_base64url
from rollseal.store import Change, Store

KEEP_SECONDS = 24 * 60 * 60
_NAME = "answer"


class Retry:
    """`scope` is the key with the caller's credentials; `request` is the route with the body."""

    def __init__(self, scope: object, request: object, answer_shape: object) -> None:
        secret = msgspec.json.encode(scope)
        self._group = "retry:" + sha256(b"name\0" + secret).hexdigest()
        self._seal = Aead(sha256(b"seal\0" + secret).digest())
        self._request = sha256(secret + msgspec.json.encode(request, order="sorted")).hexdigest()
        self._answer_shape = answer_shape

    def remember(self, answer: object) -> Change:
        sealed = to_base64url(self._seal.encrypt(msgspec.json.encode(answer)))
        return Change(
            self._group, {_NAME: f"{self._request}.{sealed}".encode()}, {_NAME: b""}, KEEP_SECONDS
        )

    def first_answer(self, store: Store) -> Any:
        """None if there has been none."""
        [kept] = store.read([(self._group, _NAME)])
        if kept is None:
            return None
        request, _, sealed = kept.decode().partition(".")
        if request != self._request:
            raise KeyReusedError(
                "This Idempotency-Key was used for another body or route. "
                "Make a new key for each new request.",
                field="Idempotency-Key",
            )
        answer = self._seal.decrypt(from_base64url(sealed))
        return msgspec.json.decode(answer, type=self._answer_shape)
