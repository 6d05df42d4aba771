"""Writes the tables of docs/settings.md from the settings' declarations: `python -m dev.settings_page`."""

from dataclasses import fields
from typing import Literal, get_args, get_origin

from dev import ROOT
from newsfold.cli.flags import flag_names
from newsfold.settings import Settings

PAGE = ROOT / "docs" / "settings.md"
MARK = "<!-- The rest is made by `python -m dev.settings_page`. -->\n"


def render() -> str:
    lines = [PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK.rstrip()]
    for group in Settings.__bases__:
        lines += ["", f"## {group.__doc__}", "", "| Setting | Flag | Default | Meaning |", "|---|---|---|---|"]
        for field in fields(group):
            value = getattr(Settings(), field.name)
            default = "" if value in (None, {}, ()) else f"`{str(value).lower() if isinstance(value, bool) else value}`"
            flags = ", ".join(f"`{flag}`" for name in flag_names(field) for flag in name.split("/"))
            meaning = field.metadata["help"]
            if get_origin(field.type) is Literal:
                meaning += f" One of {', '.join(f'`{choice}`' for choice in get_args(field.type))}."
            lines.append(f"| `{field.name}` | {flags} | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
