"""A refuted distribution or mean: what was seen against what was promised."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lemmacheck.engine.chance.wording import Effect, describe_bounds, format_apart
from lemmacheck.engine.pictures.svg import INK, PROMISED, SEEN, WIDTH, Axis, box, label, legend, svg

_ROW_HEIGHT, _BARS_LEFT, _LONGEST_BAR = 20, 190, 290
_LEFT, _RIGHT = 40, WIDTH - 40


def draw_effect(effect: Effect) -> str:
    """Nothing for a rate or an event, whose two figures say it all."""
    if rows := effect.get("bars"):
        return svg("Each outcome's rate, seen and promised", 30 + _ROW_HEIGHT * len(rows), _draw_bars(rows))
    if effect["of"] == "mean" and {"seen", "promised", "histogram"} <= effect.keys():
        return svg("The mean, seen and promised", 238, _draw_mean(effect))
    return ""


def _draw_bars(rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    rates = [row[field] for row in rows for field in ("seen", "promised")]
    axis = Axis([0, *rates], _BARS_LEFT, _BARS_LEFT + _LONGEST_BAR)
    yield legend(_BARS_LEFT, SEEN, "seen") + legend(_BARS_LEFT + 70, PROMISED, "promised")
    for place, row in enumerate(rows):
        top, name, seen, promised = 26 + _ROW_HEIGHT * place, row["outcome"], row["seen"], row["promised"]
        are_apart = abs(seen - promised) > 1e-6 * promised
        figures = format_apart(seen, promised, 2) if are_apart else (f"{seen:.2g}",) * 2
        yield label(_BARS_LEFT - 8, top + 12, name if len(name) <= 26 else f"{name[:25]}…", "end")
        yield box(_BARS_LEFT, top + 3, axis.at(seen) - _BARS_LEFT, 10, SEEN)
        yield box(axis.at(promised) - 1.5, top, 3, 16, PROMISED)
        yield label(_BARS_LEFT + _LONGEST_BAR + 10, top + 12, " against ".join(figures))


def _draw_mean(effect: Effect) -> Iterator[str]:
    """The draws above, and below them the mean on a scale of its own, since its error may be tiny."""
    seen, histogram = effect["seen"], effect["histogram"]
    bounds = [it for it in effect["promised"] if it is not None]
    nearest_bound = min(bounds, key=lambda it: abs(it - seen), default=seen)
    yield legend(_LEFT, SEEN, f"seen: a mean of {format_apart(seen, nearest_bound)[0]}")
    yield legend(260, PROMISED, f"promised: {describe_bounds(*effect['promised'])}")

    yield label(_LEFT, 40, "the first draws" if "draws" in effect else "the distribution")
    axis = Axis([histogram["from"], histogram["to"], seen, *bounds], _LEFT + 30, _RIGHT - 30)
    shares, start = histogram["shares"], axis.at(histogram["from"])
    width = max((axis.at(histogram["to"]) - start) / len(shares), 3)
    for place, share in enumerate(shares):
        height = share / (max(shares) or 1) * 80
        yield box(start + place * width, 130 - height, width - 1, height, INK, 0.35)
    yield from _draw_panel(effect, axis, 46, 130)

    yield label(_LEFT, 172, f"the mean{' and its interval' if 'interval' in effect else ''}, enlarged")
    low, high = effect.get("interval", [seen, seen])
    axis = Axis([low, high, seen, *bounds], _LEFT + 30, _RIGHT - 30)
    yield from _draw_panel(effect, axis, 180, 214)
    yield box(axis.at(low), 194, axis.at(high) - axis.at(low), 6, SEEN)


def _draw_panel(effect: Effect, axis: Axis, top: int, bottom: int) -> Iterator[str]:
    """The promised range, the mean that was seen, and the axis."""
    (least, most), height = effect["promised"], bottom - top
    left, right = _LEFT if least is None else axis.at(least), _RIGHT if most is None else axis.at(most)
    yield box(left, top, right - left, height, PROMISED, 0.15)
    for value, colour in ((least, PROMISED), (most, PROMISED), (effect["seen"], SEEN)):
        if value is not None:
            yield box(axis.at(value) - 1, top, 2, height, colour)
    yield box(_LEFT, bottom, _RIGHT - _LEFT, 1, INK)
    for value, text in zip((axis.low, axis.high), format_apart(axis.low, axis.high), strict=True):
        yield box(axis.at(value), bottom, 1, 5, INK) + label(axis.at(value), bottom + 17, text, "middle")
