"""What was seen against what was promised, as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lemmacheck.engine.chance.wording import apart, between
from lemmacheck.engine.svg import PROMISED, SEEN, WIDTH, box, key, label, svg

_ROW, _LEFT, _BAR = 20, 190, 290


def picture(effect: Mapping[str, Any]) -> str:
    if effect.get("bars"):
        return _bars(effect["bars"])
    if effect["of"] == "mean" and {"seen", "promised", "histogram"} <= effect.keys():
        return _mean(effect)
    return ""


def _bars(rows: Sequence[Mapping[str, Any]]) -> str:
    longest = max(max(row["seen"], row["promised"]) for row in rows) or 1
    parts = [key(_LEFT, 14, SEEN, "seen"), key(_LEFT + 70, 14, PROMISED, "promised")]
    for place, row in enumerate(rows):
        top, name = 26 + _ROW * place, row["outcome"]
        parts += [
            label(_LEFT - 8, top + 12, name if len(name) <= 26 else f"{name[:25]}…", "end"),
            box(_LEFT, top + 3, row["seen"] / longest * _BAR, 10, SEEN),
            box(_LEFT + row["promised"] / longest * _BAR - 1.5, top, 3, 16, PROMISED),
            label(_LEFT + _BAR + 10, top + 12, "{} against {}".format(*_rates(row["seen"], row["promised"]))),
        ]
    return svg("Each outcome's rate, seen and promised", 30 + _ROW * len(rows), parts)


def _rates(seen: float, promised: float) -> tuple[str, str]:
    return apart(seen, promised, 2) if abs(seen - promised) > 1e-6 * promised else (f"{seen:.2g}",) * 2


def _mean(effect: Mapping[str, Any]) -> str:
    """The draws above, and below them the mean on a scale of its own, since its error may be tiny."""
    seen, (least, most), histogram = effect["seen"], effect["promised"], effect["histogram"]
    bounds = [it for it in (least, most) if it is not None]
    interval = effect.get("interval", [seen, seen])
    shown = apart(seen, min(bounds, key=lambda it: abs(it - seen), default=seen))[0]
    whole = _Axis([histogram["from"], histogram["to"], seen, *bounds])
    near = _Axis([*interval, seen, *bounds])
    shares, tallest = histogram["shares"], max(histogram["shares"]) or 1
    step = max((whole.x(histogram["to"]) - whole.x(histogram["from"])) / len(shares), 3)
    parts = [
        key(40, 14, SEEN, f"seen: a mean of {shown}"),
        key(260, 14, PROMISED, f"promised: {between(least, most)}"),
        label(40, 40, "the first draws" if "draws" in effect else "the distribution"),
        label(
            40, 172, "the mean and its interval, enlarged" if "interval" in effect else "the mean, enlarged"
        ),
    ]
    for place, share in enumerate(shares):
        height = share / tallest * 80
        left = whole.x(histogram["from"]) + place * step
        parts.append(box(left, 130 - height, step - 1, height, "currentColor", 0.35))
    for axis, top, bottom in ((whole, 46, 130), (near, 180, 214)):
        left, right = 40 if least is None else axis.x(least), WIDTH - 40 if most is None else axis.x(most)
        parts.append(box(left, top, max(right - left, 0), bottom - top, PROMISED, 0.15))
        parts += [box(axis.x(it) - 1, top, 2, bottom - top, PROMISED) for it in bounds]
        parts += [box(axis.x(seen) - 1, top, 2, bottom - top, SEEN), *axis.drawn(bottom)]
    parts.append(box(near.x(interval[0]), 194, max(near.x(interval[1]) - near.x(interval[0]), 0), 6, SEEN))
    return svg("The mean, seen and promised", 238, parts)


class _Axis:
    def __init__(self, values: Sequence[float]) -> None:
        self.low, self.high = float(min(values)), float(max(values))

    def x(self, value: float) -> float:
        return 70 + (value - self.low) / ((self.high - self.low) or 1) * (WIDTH - 140)

    def drawn(self, y: float) -> Iterator[str]:
        yield box(40, y, WIDTH - 80, 1, "currentColor")
        for value, text in zip((self.low, self.high), apart(self.low, self.high), strict=True):
            yield box(self.x(value), y, 1, 5, "currentColor") + label(self.x(value), y + 17, text, "middle")
