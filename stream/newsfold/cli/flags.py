"""Gives a command a flag for each setting in the groups that it uses."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields
from typing import Annotated, Any, get_origin

import typer

from newsfold.errors import NewsfoldError
from newsfold.settings import Settings
from newsfold.settings.fields import Group

Command = Callable[..., None]


def with_settings(*groups: type[Group]) -> Callable[[Command], Command]:
    """Replace the command's first parameter by the groups' flags, and pass the loaded `Settings` in it."""
    declared = {field.name: (field, group) for group in groups for field in fields(group)}

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            from newsfold.settings.load import load_settings  # pydantic would double the time of --help

            given = {name: _value(field, arguments.pop(name)) for name, (field, _) in declared.items()}
            flags = {name: value for name, value in given.items() if value is not None}
            command(load_settings(**flags), **arguments)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = own + [_parameter(field, group) for field, group in declared.values()]
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return run

    return decorate


def flag_names(field: Field[Any]) -> tuple[str, ...]:
    word = field.name.replace("_", "-")
    return field.metadata["flags"] or (f"--{word}/--no-{word}" if field.type is bool else f"--{word}",)


def _parameter(field: Field[Any], group: type[Group]) -> inspect.Parameter:
    default = getattr(Settings(), field.name)
    kind: Any = list[str] if get_origin(field.type) in (dict, tuple) else field.type
    option = typer.Option(
        *flag_names(field),
        help=field.metadata["help"] + ("" if default in (None, {}, ()) else f" Default: {default}."),
        metavar="NAME=VALUE" if get_origin(field.type) is dict else None,
        rich_help_panel=group.__doc__,
        show_default=False,
    )
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _value(field: Field[Any], given: Any) -> Any:
    if isinstance(given, str) and any("\ud800" <= character <= "\udfff" for character in given):
        raise NewsfoldError(f"{flag_names(field)[0]} is not text in this terminal's encoding: use a UTF-8 locale")
    if given is None or get_origin(field.type) is not dict:
        return given
    if not all("=" in pair for pair in given):
        raise NewsfoldError(f"{flag_names(field)[0]} takes NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given)
