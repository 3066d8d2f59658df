"""Writes a table as CSV, JSON Lines or Parquet, and replaces only an earlier export."""

import csv
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from composight.errors import InvalidInputError, MissingExtraError
from composight.files.output_file import check_output, not_a_result, output_file, output_path
from composight.files.spreadsheet import safe_cell
from composight_index.export.columns import Batch, Column

Writer = Callable[[Path, list[Column], Iterable[Batch]], None]

_CSV_OPENING = "id,.*?object,object_probability,"
_JSON_OPENING = r'\{"id": [^\n]*"object_probability": '
_PARQUET_MARK = b"composight"


def writer_for(path: Path) -> Writer:
    """Raises now if the file could not be written."""
    match path.suffix.lower():
        case ".csv":
            check_output(path, _CSV_OPENING)
            return _write_csv
        case ".jsonl":
            check_output(path, _JSON_OPENING)
            return _write_json_lines
        case ".parquet":
            _check_parquet(path)
            return _write_parquet
    raise InvalidInputError(f"The name must end in .csv, .jsonl or .parquet; {path.name} does not.")


def _write_csv(path: Path, columns: list[Column], batches: Iterable[Batch]) -> None:
    with output_file(path, _CSV_OPENING) as file:
        rows = csv.writer(file)
        rows.writerow(safe_cell(column.name) for column in columns)
        for batch in batches:
            rows.writerows(map(_cell, columns, row) for row in batch)


def _cell(column: Column, value: Any) -> str:
    if column.kind in ("word", "probability") and isinstance(value, list):
        value = ";".join(map(str, value))
    return "" if value is None else safe_cell(value) if isinstance(value, str) else _json(value)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _write_json_lines(path: Path, columns: list[Column], batches: Iterable[Batch]) -> None:
    names = [column.name for column in columns]
    with output_file(path, _JSON_OPENING) as file:
        for batch in batches:
            file.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in batch)


def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise MissingExtraError(
            "Parquet needs the parquet extra. Run: pip install 'composight[parquet]'"
        ) from error
    return pyarrow


def _check_parquet(path: Path) -> None:
    arrow = _pyarrow()
    check_output(path, "PAR1")
    if path.is_file() and path.stat().st_size:
        try:
            marks = arrow.parquet.read_schema(path).metadata or {}
        except arrow.ArrowException:
            marks = {}
        if _PARQUET_MARK not in marks:
            raise not_a_result(path)


def _write_parquet(path: Path, columns: list[Column], batches: Iterable[Batch]) -> None:
    arrow = _pyarrow()
    types = {
        **dict.fromkeys(("text", "word", "json"), arrow.string()),
        **dict.fromkeys(("number", "probability"), arrow.float64()),
        "integer": arrow.int64(),
        "boolean": arrow.bool_(),
        "component": arrow.float32(),
    }
    fields = [(c.name, arrow.list_(types[c.kind]) if c.many else types[c.kind]) for c in columns]
    schema = arrow.schema(fields, {_PARQUET_MARK: b"export"})
    with output_path(path) as place, arrow.parquet.ParquetWriter(place, schema) as file:
        for batch in batches:
            values = [[_typed(c, row[i]) for row in batch] for i, c in enumerate(columns)]
            file.write_table(arrow.table(values, schema))


def _typed(column: Column, value: Any) -> Any:
    if value is None:
        return None
    if column.kind == "json":
        return value if isinstance(value, str) else _json(value)
    return [value] if column.many and not isinstance(value, list) else value
