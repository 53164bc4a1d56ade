"""Finds a signed token in what people paste: chat, mail, a link, or a roll's whole JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from rollseal.errors import InvalidRequestError
from rollseal.receipts import packing
from rollseal.receipts.causes import UnverifiedError
from rollseal.receipts.jws import Header, TokenKind, header_of
from rollseal.receipts.marks import unwrapped, with_straight_quotes, without_marks

# Every header starts with `{"alg`, and a signature has 86 digits. So a token's ends can be told
# from the words around it even once the line breaks that may lie within it are gone.
_JWS_START = "eyJhbGci"
_JWS = re.compile(rf"{_JWS_START}[\w-]{{0,100}}+\.[\w-]++\.[\w-]{{86}}", re.ASCII)
_PACKED = re.compile(rf"(?=({re.escape(packing.PREFIX)}[\w-]{{86,}}+))", re.ASCII)
_START = re.compile(rf"{_JWS_START}[\w-]*|{re.escape(packing.PREFIX)}[\w-]{{16}}", re.ASCII)
_MOST_CANDIDATES = 8  # each can take milliseconds to unpack


class Found(Struct, frozen=True):
    """`copies` are the JSON objects in which the token stood."""

    token: str
    copies: tuple[dict[str, Any], ...] = ()


def _with_distinct_names(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(named := dict(pairs)) < len(pairs):
        raise ValueError("a name stands twice")
    return named


_JSON = json.JSONDecoder(object_pairs_hook=_with_distinct_names)


def find_one(pasted: object, kind: TokenKind[Any]) -> Found:
    if not isinstance(pasted, str):
        raise InvalidRequestError(f"Expected the text of the `{kind.noun}` field.", field=kind.noun)
    if _JWS.fullmatch(pasted):
        return Found(pasted)
    first, *others = _find(pasted, kind, most=_MOST_CANDIDATES)
    if others:
        raise _several(kind)
    return first


def find_all(pasted: str, kind: TokenKind[Any]) -> list[Found]:
    """For the user's own files, as the work has no bound."""
    return _find(pasted, kind, most=len(pasted) + 1)


def looks_like_a_token(text: str) -> bool:
    return _START.search(without_marks(unwrapped(text))) is not None


def _find(pasted: str, kind: TokenKind[Any], most: int) -> list[Found]:
    text = with_straight_quotes(unwrapped(pasted))
    # In JSON only the token's own field counts, as a roll's context may quote another receipt.
    places = [*_places_in_json(text, kind.noun)] or [(text, {})]
    if sum(place.count(packing.PREFIX) or 1 for place, _ in places) > most:
        raise _several(kind)
    copies: dict[str, list[dict[str, Any]]] = {}
    for place, copy in places:
        for token in _tokens_in(without_marks(place), kind):
            copies.setdefault(token, []).extend([copy] if copy else [])
    return [Found(token, tuple(each)) for token, each in copies.items()]


def _places_in_json(text: str, noun: str) -> Iterator[tuple[str, dict[str, Any]]]:
    pending: list[object] = [*_objects_in(text, noun)]
    for value in pending:  # it grows as it is read
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            if tokens := _token_fields(value, noun):
                yield from ((token, value) for token in tokens)
            else:
                pending += value.values()


def _objects_in(text: str, noun: str) -> Iterator[object]:
    end = 0
    while (start := text.find('{"', end)) >= 0:
        try:
            value, end = _JSON.raw_decode(text, start)
        except (ValueError, RecursionError):
            # A laxer program might read this as a roll, so it must not pass with its copy unread.
            if start == 0 and text.endswith("}"):
                raise UnverifiedError(
                    "altered", f"This JSON is damaged. Give it as it was sent, or the {noun} alone."
                ) from None
            return
        yield value


def _token_fields(value: dict[str, Any], noun: str) -> list[str]:
    for field in (noun, "packed", f"{noun}s"):
        held = value.get(field)
        listed = held if isinstance(held, list) else [held]
        if tokens := [each for each in listed if isinstance(each, str)]:
            return tokens
    return []


def _tokens_in(text: str, kind: TokenKind[Any]) -> list[str]:
    """At least one, or why there is none."""
    tokens = [*_JWS.findall(text), *filter(None, map(_unpacked, _PACKED.findall(text)))]
    headers = [*map(_header_or_none, tokens)]
    wanted = [
        token for token, head in zip(tokens, headers, strict=True) if head and head.typ == kind.typ
    ]
    if wanted:
        return wanted
    start = _START.search(text)
    if start is None:
        raise UnverifiedError(
            "not-a-receipt",
            f"This holds no {kind.noun}. One starts with eyJ, or when packed with {packing.PREFIX}",
        )
    header = next(filter(None, headers), None) or _header_or_none(start[0])
    if header and header.typ != kind.typ:
        raise kind.mistaken_for(header)
    if header and (cut_short := re.match(r"[\w.-]+", text[start.start() :], re.ASCII)):
        return [cut_short[0]]  # verifying it says what is wrong
    raise UnverifiedError(
        "altered", f"This is not a whole {kind.noun}: it was changed or cut short."
    )


def _unpacked(text: str) -> str | None:
    try:
        return packing.unpack(packing.from_text(text))
    except ValueError:
        return None


def _header_or_none(token: str) -> Header | None:
    try:
        return header_of(token)
    except ValueError:
        return None


def _several(kind: TokenKind[Any]) -> UnverifiedError:
    return UnverifiedError(
        "several-receipts", f"This holds more than one {kind.noun}. Give one at a time."
    )
