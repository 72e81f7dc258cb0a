"""A scatter plot in characters."""

from collections.abc import Mapping

from rich.cells import cell_len

from tui.render.wording import one_line


def scatter(points: Mapping[str, tuple[float, float]], width: int, height: int) -> list[str]:
    """A label that would run into another moves to the nearest free line, or to a new one below."""
    labels = ["•" + one_line(label) for label in points]
    xs, ys = zip(*points.values(), strict=True)
    room = max(1, width - 2 - max(map(cell_len, labels)))
    rows: list[dict[int, str]] = [{} for _ in range(height)]
    for label, x, y in zip(labels, xs, ys, strict=True):
        column = round(room * (x - min(xs)) / (max(xs) - min(xs) or 1))
        wanted = (height - 1) * (max(ys) - y) / (max(ys) - min(ys) or 1)
        free = [
            place
            for place, row in enumerate(rows)
            if all(column > start + cell_len(other) or start > column + cell_len(label) for start, other in row.items())
        ]
        if not free:
            rows.append({})
        rows[min(free or [-1], key=lambda place: abs(place - wanted))][column] = label
    lines = []
    for row in rows:
        line = "│"
        for column in sorted(row):
            line += " " * (column + 1 - cell_len(line)) + row[column]
        lines.append(line + " " * (width - cell_len(line)))
    return [*lines, "└" + "─" * (width - 1)]
