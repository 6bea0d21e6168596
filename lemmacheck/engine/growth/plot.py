"""Cost against size on logarithmic axes, as SVG, with the bound scaled to meet the cost."""

import math
from collections.abc import Iterator, Sequence

from lemmacheck.engine.results import Growth
from lemmacheck.engine.svg import PROMISED, SEEN, WIDTH, box, key, label, svg

_LEFT, _RIGHT, _TOP, _BOTTOM = 64, WIDTH - 24, 30, 230
_MOST_MARKS = 8


def plot(growth: Growth) -> str:
    points, unit = growth["points"], "steps" if growth["resource"] == "steps" else "bytes"
    if len(points) < 2:
        return ""
    anchor = next((it for it in points if "input" in it), points[0])
    constant = growth.get("constant") or max(anchor["cost"], 1) / anchor["bound"]
    costs = [max(it["cost"], 1) for it in points]
    bounds = [min(max(constant * it["bound"], min(costs) / 10), 10 * max(costs)) for it in points]
    across, up = _Axis([it["size"] for it in points], _LEFT, _RIGHT), _Axis(costs + bounds, _BOTTOM, _TOP)
    parts = [
        key(_LEFT, 14, SEEN, f"most {unit} found"),
        key(_LEFT + 150, 14, PROMISED, f"{constant:.3g} × the bound"),
    ]
    for value, mark in up.marks():
        parts.append(box(_LEFT, up.at(value), _RIGHT - _LEFT, 1, "currentColor", 0.15))
        parts.append(label(_LEFT - 6, up.at(value) + 4, mark, "end"))
    for value, mark in across.marks():
        parts.append(box(across.at(value), _TOP, 1, _BOTTOM - _TOP, "currentColor", 0.15))
        parts.append(label(across.at(value), _BOTTOM + 16, mark, "middle"))
    parts.append(label((_LEFT + _RIGHT) / 2, _BOTTOM + 34, "size", "middle"))
    for values, colour in ((bounds, PROMISED), (costs, SEEN)):
        corners = " ".join(
            f"{across.at(it['size']):.1f},{up.at(y):.1f}" for it, y in zip(points, values, strict=True)
        )
        parts.append(f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>')
    for it, cost in zip(points, costs, strict=True):
        parts.append(box(across.at(it["size"]) - 3, up.at(cost) - 3, 6, 6, SEEN))
        if it.get("stopped"):
            parts.append(label(across.at(it["size"]) - 8, up.at(cost) + 4, "stopped", "end"))
    return svg(f"The {unit} at each size, and the bound", _BOTTOM + 42, parts)


class _Axis:
    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        self._low, self._high = math.log10(min(values)) - 0.1, math.log10(max(values)) + 0.1
        self._start, self._end = start, end

    def at(self, value: float) -> float:
        share = (math.log10(value) - self._low) / (self._high - self._low)
        return self._start + share * (self._end - self._start)

    def marks(self) -> Iterator[tuple[float, str]]:
        powers = range(math.ceil(self._low), math.floor(self._high) + 1)
        for power in powers[:: len(powers) // _MOST_MARKS + 1]:
            yield 10.0**power, f"{10**power:,}" if 0 <= power < 7 else f"1e{power}"
        if len(powers) < 2:  # a flat cost
            middle = 10 ** ((self._low + self._high) / 2)
            yield middle, f"{middle:,.0f}"
