"""Cost against size on logarithmic axes, with the bound scaled to meet the cost."""

import math
from collections.abc import Iterator, Sequence

from lemmacheck.engine.pictures.svg import INK, PROMISED, SEEN, WIDTH, Axis, box, label, legend, polyline, svg
from lemmacheck.engine.results import UNITS, Growth

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, WIDTH - 24, 30, 230
_MOST_MARKS = 8


def draw_growth(growth: Growth) -> str:
    if len(growth["points"]) < 2:
        return ""
    return svg(f"The {UNITS[growth['resource']]} at each size, and the bound", _BOTTOM + 42, _draw(growth))


def _draw(growth: Growth) -> Iterator[str]:
    points = growth["points"]
    first_judged = next((it for it in points if "input" in it), points[0])
    constant = growth.get("constant") or max(first_judged["cost"], 1) / first_judged["bound"]
    sizes, costs = [it["size"] for it in points], [max(it["cost"], 1) for it in points]
    bounds = [min(max(constant * it["bound"], min(costs) / 10), 10 * max(costs)) for it in points]
    across, up = _LogAxis(sizes, _LEFT, _RIGHT), _LogAxis(costs + bounds, _BOTTOM, _TOP)
    yield legend(_LEFT, SEEN, f"most {UNITS[growth['resource']]} found")
    yield legend(_LEFT + 150, PROMISED, f"{constant:.3g} × the bound")
    for y, text in up.marks():
        yield box(_LEFT, y, _RIGHT - _LEFT, 1, INK, 0.15) + label(_LEFT - 6, y + 4, text, "end")
    for x, text in across.marks():
        yield box(x, _TOP, 1, _BOTTOM - _TOP, INK, 0.15) + label(x, _BOTTOM + 16, text, "middle")
    yield label((_LEFT + _RIGHT) / 2, _BOTTOM + 34, "size", "middle")
    yield polyline(zip(map(across.at, sizes), map(up.at, bounds), strict=True), PROMISED)
    corners = list(zip(map(across.at, sizes), map(up.at, costs), strict=True))
    yield polyline(corners, SEEN)
    for point, (x, y) in zip(points, corners, strict=True):
        yield box(x - 3, y - 3, 6, 6, SEEN)
        if point.get("stopped"):
            yield label(x - 8, y + 4, "stopped", "end")


class _LogAxis(Axis):
    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        super().__init__([math.log10(min(values)) - 0.1, math.log10(max(values)) + 0.1], start, end)

    def at(self, value: float) -> float:
        return super().at(math.log10(value))

    def marks(self) -> Iterator[tuple[float, str]]:
        """The place and the text of some powers of ten."""
        powers = range(math.ceil(self.low), math.floor(self.high) + 1)
        for power in powers[:: len(powers) // _MOST_MARKS + 1]:
            yield self.at(10.0**power), f"{10**power:,}" if 0 <= power < 7 else f"1e{power}"
        if len(powers) < 2:  # a flat cost
            middle = 10 ** ((self.low + self.high) / 2)
            yield self.at(middle), f"{middle:,.0f}"
