"""The parts of the pictures in an HTML report. Text takes the page's colour, so it suits any theme."""

from collections.abc import Sequence
from html import escape

WIDTH, SEEN, PROMISED = 640, "#e0662b", "#3a8fd9"


def svg(title: str, height: int, parts: Sequence[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {WIDTH} {height}" '
        f'width="{WIDTH}" style="max-width:100%" font-size="12" fill="currentColor">'
        f"<title>{escape(title)}</title>{''.join(parts)}</svg>"
    )


def label(x: float, y: float, text: str, anchor: str = "start") -> str:
    printable = "".join(it if it.isprintable() else "?" for it in text)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(printable)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str, opacity: float = 1) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="{colour}" opacity="{opacity}"/>'


def key(x: float, y: float, colour: str, text: str) -> str:
    return box(x, y - 10, 11, 11, colour) + label(x + 16, y, text)
