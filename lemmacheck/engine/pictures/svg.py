"""The parts of a picture. All text is escaped, and takes the page's colour."""

from collections.abc import Iterable, Sequence
from html import escape

WIDTH = 640
SEEN, PROMISED, INK = "#e0662b", "#3a8fd9", "currentColor"


class Axis:
    """Maps the range of some values to the pixels from `start` to `end`."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        self.low, self.high = float(min(values)), float(max(values))
        self._start, self._end = start, end

    def at(self, value: float) -> float:
        return self._start + (value - self.low) / ((self.high - self.low) or 1) * (self._end - self._start)


def svg(title: str, height: int, parts: Iterable[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" style="max-width:100%" font-size="12" fill="{INK}">'
        f"<title>{escape(title)}</title>{''.join(parts)}</svg>"
    )


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    printable = "".join(it if it.isprintable() else "?" for it in text)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(printable)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{max(width, 0):.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{colour}" opacity="{opacity}"/>'


def polyline(points: Iterable[tuple[float, float]], colour: str) -> str:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'


def legend(x: float, colour: str, text: str) -> str:
    """One entry, along the top of the picture."""
    return box(x, 4, 11, 11, colour) + label(x + 16, 14, text)
