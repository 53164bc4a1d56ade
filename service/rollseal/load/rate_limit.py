"""Goes once app.py and the ledger import from charges.py."""

from rollseal.load.charges import Charges

__all__ = ["Charges", "Rate", "RateLimit"]


def Rate(*_: object) -> None: ...  # noqa: N802
def RateLimit(*_: object) -> None: ...  # noqa: N802
