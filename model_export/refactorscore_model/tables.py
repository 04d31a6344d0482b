"""Results as Markdown tables or as JSON."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def markdown(self) -> str:
        lines = [" | ".join(map(_shown, row)) for row in (self.columns, *self.rows)]
        lines.insert(1, " | ".join(["---"] * len(self.columns)))
        return f"{self.title}\n\n" + "\n".join(f"| {line} |" for line in lines)


def print_tables(tables: Sequence[Table], output_format: str = "text") -> None:
    if output_format == "json":
        listed = [
            {"title": table.title, "rows": [dict(zip(table.columns, row, strict=True)) for row in table.rows]}
            for table in tables
        ]
        print(json.dumps({"version": 1, "tables": listed}, indent=1))
    else:
        print("\n\n".join(table.markdown() for table in tables))


def _shown(cell: Cell) -> str:
    return f"{cell:.3f}" if isinstance(cell, float) else "" if cell is None else str(cell)
