"""Which of a record's fields are ours, by the names that crawlers commonly give them."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from newsfold.intake.vocabulary import fold, meanings

Path = tuple[str, ...]
"""A field's name in the record, and then the names to follow inside it."""

TEXTS = ("title", "body", "html", "summary")
HOLDERS = ("_source", "fields")
"""Objects whose fields count as the record's own, as Elasticsearch and the Guardian write them."""

_STAND_INS = {"body": ("html", "summary"), "published_at": ("other_date",)}
_TOOLS: dict[tuple[str, ...], dict[str, list[Path]]] = {
    # trafilatura, whose `source` is the URL
    ("source", "source-hostname"): {"url": [("source",)], "source": [("source-hostname",), ("hostname",)]},
    # Debezium, once it has flattened an event. The row may have a `deleted` of its own.
    ("__deleted",): {"deleted": [("__deleted",)]},
    # Telegram's export, whose ids start again in each channel
    ("from", "from_id"): {"source": [("from",)]},
    # Our own withdrawals, read back as history
    ("event_ids", "verdict"): {"deleted": [("verdict",)]},
    # FreshRSS, and other readers that export in Google Reader's form. Their categories say read or starred.
    ("origin", "alternate"): {
        "url": [("canonical", "0", "href"), ("alternate", "0", "href")],
        "source": [("origin", "title")],
        "body": [("content", "content")],
        "summary": [("summary", "content")],
        "category": [],
    },
}
"""The names that tell a tool's records, and where that tool puts what the usual names would miss or misread."""
_CACHED_NAMES = 4096  # characters; a record with more is not worth remembering


def fields_of(record: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, list[Path]]:
    """As `find_fields`, and remembered, since a crawler's records all have the same names."""
    names = tuple(record)
    held: tuple[Path, ...] = ()
    size = len("".join((*names, *chosen.values())))
    for holder in HOLDERS:
        if isinstance(record.get(holder), dict):
            held += tuple((holder, name) for name in record[holder])
            size += sum(map(len, record[holder]))
    find = _find_remembered if size <= _CACHED_NAMES else _find_remembered.__wrapped__
    return find(names, tuple(chosen.items()), held)


@lru_cache(maxsize=256)
def _find_remembered(
    names: tuple[str, ...], chosen: tuple[tuple[str, str], ...], held: tuple[Path, ...]
) -> dict[str, list[Path]]:
    return find_fields(names, dict(chosen), held)


def find_fields(names: Sequence[str], chosen: Mapping[str, str], held: Sequence[Path] = ()) -> dict[str, list[Path]]:
    """For each of our fields, where it may be in a record that has these names. The user's choice is tried first."""
    paths = {ours: find_path(names, theirs) for ours, theirs in chosen.items() if theirs}
    taken = {*paths.values(), *(path[:1] for path in held)}
    free = [*((name,) for name in _by_folded(name for name in names if (name,) not in taken).values()), *held]
    found: dict[str, list[Path]] = {}
    ranked = sorted((rank, len(path), path, kind) for path in free for kind, rank in meanings(path[-1]))
    for _, _, path, kind in ranked:
        found.setdefault(kind, []).append(path)
    if "source" in found:  # a feed's source is an object with a title
        found["source"].append((*found["source"][0], "title"))
    for signs, places in _TOOLS.items():
        if all(sign in names for sign in signs):
            for kind, own in places.items():
                usual = [] if kind in ("source", "category") else found.get(kind, [])
                found[kind] = [path for path in own if path[0] in names] + usual
    found = {kind: listed for kind, listed in found.items() if listed}
    for ours in chosen:
        if ours not in paths:  # chosen as nothing
            for kind in (ours, *_STAND_INS.get(ours, ())):
                found.pop(kind, None)
        elif choice := paths[ours]:
            found.setdefault(ours, []).insert(0, choice)
    return found


def has_text(fields: Container[str]) -> bool:
    return any(kind in fields for kind in TEXTS)


def is_usable(fields: Container[str]) -> bool:
    """Whether a row with these fields can be an article or a withdrawal."""
    return has_text(fields) or ("deleted" in fields and ("url" in fields or "id" in fields))


def list_names(names: Iterable[str]) -> str:
    """A record's field names, short enough for a message."""
    shown = [name if len(name) <= 30 else name[:29] + "…" for name in islice(filter(None, names), 41)]
    return ", ".join(shown[:40]) + (", …" if len(shown) > 40 else "")


def find_path(names: Sequence[str], wanted: str) -> Path | None:
    """A field by the name that a user typed. Dots lead into it, unless they are part of its name."""
    for first, *rest in ([wanted], wanted.split(".")):
        if (name := _match(names, first)) is not None:
            return (name, *rest)
    return None


def follow(record: Mapping[str, Any], path: Path) -> Any:
    value = record[path[0]]
    for step in path[1:]:
        if isinstance(value, list):
            value = {str(place): part for place, part in enumerate(value)}
        if not isinstance(value, dict) or (name := _match(list(value), step)) is None:
            return None
        value = value[name]
    return value


def _match(names: Sequence[str], wanted: str) -> str | None:
    return wanted if wanted in names else _by_folded(names).get(fold(wanted) or wanted)


def _by_folded(names: Iterable[str]) -> dict[str, str]:
    """Of names that fold alike, the shortest wins, so `id` comes before `_id`."""
    return {fold(name): name for name in sorted(names, key=lambda name: (len(name), not name.islower()), reverse=True)}
