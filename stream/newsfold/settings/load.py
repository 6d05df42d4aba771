"""Reads settings from flags, then NEWSFOLD_* variables, then newsfold.toml."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_origin

from pydantic import ValidationError, create_model
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings

FILE = Path("newsfold.toml")
PREFIX = "NEWSFOLD_"
_WRAPPERS_VARIABLE = "NEWSFOLD_COMMAND"  # how scripts that run newsfold are told where it is


class _Sources(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, coerce_numbers_to_str=True)


def load_settings(**flags: Any) -> Settings:
    """Settings as the command sees them. An unknown name or a wrong value is a `NewsfoldError`."""
    known = {field.name: field for field in fields(Settings)}
    saved = _read_file()
    _refuse_unknown([*saved, *flags], known)
    variables = [name for name in os.environ if name.startswith(PREFIX) and name != _WRAPPERS_VARIABLE]
    _refuse_unknown(variables, [PREFIX + name.upper() for name in known])
    defaults = Settings()
    model_fields: dict[str, Any] = {
        name: (_or_one(field.type), saved.get(name, getattr(defaults, name))) for name, field in known.items()
    }
    try:
        values = dict(create_model("Sources", __base__=_Sources, **model_fields)(**flags))
    except SettingsError as error:
        raise NewsfoldError(f"{error}: a list or a table in a variable is written as JSON") from None
    except ValidationError as error:  # its own text would show the value, which may be a secret
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise NewsfoldError("; ".join(problems)) from None
    tables = {name: saved[name] | values[name] for name in saved if isinstance(values[name], dict)}
    return Settings(**values | tables)


def _or_one(kind: Any) -> Any:
    return kind | str if get_origin(kind) is tuple else kind


def _read_file() -> dict[str, Any]:
    if not FILE.exists():
        return {}
    try:
        saved = tomllib.loads(FILE.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise NewsfoldError(f"{FILE}: {error}") from None
    return {name: _flatten(value) if isinstance(value, dict) else value for name, value in saved.items()}


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """TOML reads an unquoted `sasl.username` as a nested table, and librdkafka wants flat names and text."""
    flat: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = str(value).lower() if isinstance(value, bool) else str(value)
    return flat


def _refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    for name in sorted(set(names) - set(known)):
        hint = "".join(f" Did you mean {close}?" for close in get_close_matches(name, list(known), n=1))
        raise NewsfoldError(f"unknown setting {name}.{hint}")
