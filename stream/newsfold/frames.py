"""Takes the rows out of a pandas or Polars frame, and puts our columns in. It never imports either library."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

FrameColumns = Mapping[str, tuple[type, list[Any]]]
"""By name, each one's type and values."""


class Frame(Protocol):
    """For type checkers: a pandas or a Polars `DataFrame`."""

    @property
    def columns(self) -> Any: ...
    @property
    def dtypes(self) -> Any: ...


class _Pandas:
    def __init__(self, frame: Any) -> None:
        self._frame, self._pandas = frame, sys.modules["pandas"]
        self.names = [*frame.index.names, *frame.columns]

    def records(self) -> Iterator[dict[Any, Any]]:
        """An index with a name counts as a column, as it may be the id or the date."""
        index = self._frame.index
        columns = [(name, index.get_level_values(level)) for level, name in enumerate(index.names) if name is not None]
        values: dict[Any, list[Any]] = {}
        for name, column in (*self._frame.items(), *columns):
            values.setdefault(name, column.tolist())
        return ({name: cells[row] for name, cells in values.items()} for row in range(len(index)))

    def extended(self, columns: FrameColumns, rows: Sequence[int]) -> Any:
        ours = self.new(columns).set_axis(self._frame.index)
        return self._frame.assign(**dict(ours.items())).iloc[list(rows)]

    def new(self, columns: FrameColumns) -> Any:
        types = {str: object, tuple: object, float: "float64", int: "int64", datetime: "datetime64[us, UTC]"}
        series = {name: self._pandas.Series(values, dtype=types[kind]) for name, (kind, values) in columns.items()}
        return self._pandas.DataFrame(series)


class _Polars:
    def __init__(self, frame: Any) -> None:
        self._frame, self._polars = frame, sys.modules["polars"]
        self.names = frame.columns

    def records(self) -> Iterator[dict[Any, Any]]:
        yield from self._frame.iter_rows(named=True)

    def extended(self, columns: FrameColumns, rows: Sequence[int]) -> Any:
        return self._frame.hstack(self.new(columns))[list(rows), :]

    def new(self, columns: FrameColumns) -> Any:
        types = {tuple: self._polars.List(self._polars.String), datetime: self._polars.Datetime("us", "UTC")}
        schema = {name: types.get(kind, kind) for name, (kind, _) in columns.items()}
        return self._polars.DataFrame({name: values for name, (_, values) in columns.items()}, schema=schema)


def open_frame(value: object) -> _Pandas | _Polars | None:
    """None if it is no frame."""
    if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.DataFrame):
        return _Pandas(value)
    if (polars := sys.modules.get("polars")) and isinstance(value, polars.DataFrame | polars.LazyFrame):
        return _Polars(value.lazy().collect())
    return None
