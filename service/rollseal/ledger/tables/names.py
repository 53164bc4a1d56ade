"""When two names of players, or of races, are the same."""

from rollseal.errors import InvalidRequestError
from rollseal.receipts.names import name_key


def likeness(name: str, field: str = "name") -> str:
    if key := name_key(name):
        return key
    raise InvalidRequestError(f"{field}: Expected a name that can be seen.", field=field)
