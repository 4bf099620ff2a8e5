"""Data frames, before DuckDB sees them."""

from importlib import import_module
from typing import Any

_PLAIN_CATEGORIES = ("string", "integer", "floating")
_UNKNOWN_TO_DUCKDB = ("interval", "period")


def readable(frame: Any) -> Any:
    """A pandas frame with nothing that DuckDB would miss or misread. The caller's own is not changed."""
    if not hasattr(type(frame), "iloc"):
        return frame
    if frame.columns.nlevels > 1:  # as `groupby().agg()` leaves them
        frame = frame.set_axis(["_".join(filter(None, map(str, name))) for name in frame.columns], axis=1)
    levels = [name for name in frame.index.names if name and name not in frame]  # often the unit or the arm
    frame = frame.reset_index(levels) if levels else frame.copy(deep=False)
    infer_dtype = import_module("pandas.api.types").infer_dtype
    for place, (_, column) in enumerate(frame.items()):
        kind = column.dtype.name
        if kind.startswith("Sparse"):
            frame.isetitem(place, column.sparse.to_dense())
        elif kind == "category":
            if infer_dtype(column.cat.categories) not in _PLAIN_CATEGORIES:  # such as the intervals of `pd.cut`
                frame.isetitem(place, column.map(str, na_action="ignore").astype("string"))
        # DuckDB types objects by a sample, and would round a late 1.5 among whole numbers. Text is checked whole.
        elif kind.startswith(_UNKNOWN_TO_DUCKDB) or (kind == "object" and infer_dtype(column) != "string"):
            frame.isetitem(place, column.astype("string"))
    return frame


def column_names(frame: Any) -> set[str]:
    """Of a Polars frame, an Arrow table or a pandas frame."""
    if hasattr(type(frame), "collect_schema"):
        return set(frame.collect_schema())
    return set(map(str, frame.column_names if hasattr(type(frame), "column_names") else frame.columns))
