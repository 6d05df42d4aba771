"""The form of `release` that the API calls."""

from collections.abc import Sequence

from newsfold.engine.batch import Engine
from newsfold.worker import editor


def release(engine: Engine, names: Sequence[str]) -> list[editor.Release]:
    return [editor.release(engine.settings, engine.index.store, name) for name in names]
