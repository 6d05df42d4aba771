"""Errors that are meant for people: the command prints their text, with no traceback."""


class NewsfoldError(Exception):
    """Something the user can put right. The message says what, and holds no secret."""


class Unusable(NewsfoldError):
    """One message or row cannot be an article. The rest of the stream goes on."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        """A short fixed word such as `not_json`. It is a metric label, so never a crawler's text."""


class Unreachable(NewsfoldError):
    """Kafka or Redis cannot serve now. The same call may work later."""


class MissingExtra(NewsfoldError):
    """A feature needs packages that are not installed by default."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the {extra} extra. In newsfold's checkout, run: pip install '.[{extra}]'")
