"""Every refusal that Rollseal makes. `code` is stable; `api/problems.py` maps each to HTTP."""

from typing import Self


class RollsealError(Exception):
    """`detail` is written for the caller: it names the cause, and what would be right."""

    code = "error"

    def __init__(
        self, detail: str, *, field: str | None = None, position: int | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.field = field
        self.position = position  # in characters from 0, in the text as it was sent

    def __str__(self) -> str:
        return self.detail

    def within(self, parent: str) -> Self:
        """The same refusal, about a part of the field `parent`."""
        field = f"{parent}.{self.field}" if self.field else parent
        return type(self)(f"{parent}: {self.detail}", field=field, position=self.position)


class InvalidRequestError(RollsealError, ValueError):
    code = "invalid-request"


class NotationError(InvalidRequestError):
    code = "invalid-notation"


class AmbiguousNotationError(NotationError):
    code = "ambiguous-notation"


class StatBlockError(InvalidRequestError):
    code = "invalid-stat-block"


class TooMuchWorkError(InvalidRequestError):
    code = "too-much-work"


class TableLockError(InvalidRequestError):
    code = "table-lock"


class ApprovalNeededError(InvalidRequestError):
    code = "approval-needed"


class KeyReusedError(InvalidRequestError):
    code = "idempotency-key-reused"


class TokenMissingError(RollsealError):
    code = "token-missing"


class ForbiddenError(RollsealError):
    code = "forbidden"


class NotFoundError(RollsealError):
    code = "not-found"


class NoSuchTableError(NotFoundError):
    """Not even a retry gets its first answer."""


class ConflictError(RollsealError):
    code = "conflict"


class StaleCommitmentError(ConflictError):
    code = "stale-commitment"


class TicketExpiredError(RollsealError):
    code = "ticket-expired"


class TryLaterError(RollsealError):
    def __init__(self, detail: str, *, retry_after: int = 1) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class RateLimitedError(TryLaterError):
    code = "rate-limited"


class StoreUnavailableError(TryLaterError):
    code = "store-unavailable"


class SettingsError(RollsealError):
    """A setting or key file that the service cannot start with."""

    code = "settings"


class SignatureError(RollsealError):
    """Why a receipt, ticket or table log does not verify. Callers get it as a verdict's reason."""

    code = "invalid-signature"
