"""How a setting is declared. Its flag, its variable and its line in the docs all come from the declaration."""

import re
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Literal, TypeVar, get_args, get_origin

from newsfold.errors import NewsfoldError

T = TypeVar("T")

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def setting(default: T, help: str, *, flags: tuple[str, ...] = (), secret: bool = False) -> T:
    """A field of a settings group. A tuple is a flag that repeats, and a dict one that takes NAME=VALUE."""
    return field(default_factory=lambda: copy(default), repr=not secret, metadata={"help": help, "flags": flags})


@dataclass(frozen=True, kw_only=True)
class Group:
    """Settings that commands take together. A group that checks its values also calls `super().__post_init__()`."""

    def __post_init__(self) -> None:
        for each in fields(self):
            choices, value = get_args(each.type), getattr(self, each.name)
            if get_origin(each.type) is tuple:  # one value needs no list around it
                object.__setattr__(
                    self, each.name, (value,) if value and isinstance(value, str) else tuple(value or ())
                )
            if get_origin(each.type) is Literal and value not in choices:
                raise NewsfoldError(f"{each.name} must be one of {', '.join(choices)}, not {value!r}")


def seconds(name: str, duration: str) -> int:
    return round(exact_seconds(name, duration))


def exact_seconds(name: str, duration: str) -> float:
    """Read a duration such as `1.5s`, `90m`, `72h` or `14d`."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", str(duration).strip().lower())
    if not found:
        raise NewsfoldError(f"{name} must be a duration such as 90m, 72h or 14d, not {duration!r}")
    return float(found[1]) * _SECONDS[found[2]]


def require_between(name: str, value: float | None, low: float, high: float) -> None:
    if value is not None and not low <= value <= high:
        raise NewsfoldError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
