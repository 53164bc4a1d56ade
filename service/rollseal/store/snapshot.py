"""A value as it was read, so that a write can depend on its not having changed."""

from typing import Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rollseal.store import Change, Key, Store

T = TypeVar("T", bound=Struct)


def encode(value: object) -> bytes:
    return msgspec.json.encode(value)


class Snapshot(Struct, Generic[T], frozen=True):
    key: Key
    text: bytes
    value: T

    def unchanged(self) -> Change:
        group, name = self.key
        return Change(group, expect={name: self.text})

    def changed(self, keep_for: int = 0, **fields: object) -> Change:
        group, name = self.key
        value = encode(replace(self.value, **fields))
        return Change(group, {name: value}, {name: self.text}, keep_for)


def snapshot(key: Key, text: bytes | None, shape: type[T]) -> Snapshot[T] | None:
    return None if text is None else Snapshot(key, text, msgspec.json.decode(text, type=shape))


def read_snapshot(store: Store, key: Key, shape: type[T]) -> Snapshot[T] | None:
    [text] = store.read([key])
    return snapshot(key, text, shape)
