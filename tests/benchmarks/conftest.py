"""Times each piece of work beside its peers, and prints the ratios."""

from collections import defaultdict

import pytest

OURS = "lemmacheck"
rows = defaultdict(dict)


@pytest.fixture
def timed(benchmark):
    """Times `function` as `by`'s way to do `work`, and gives its result.

    `target` is how many times slower than lemmacheck a peer should be. `scale` multiplies the time where a
    slow peer does only a share of the work. `remark` maps the result to a note, such as the queries made.
    """

    def measure(work, function, *, by=OURS, rounds=5, warm_up=True, target=None, scale=1, remark=None):
        benchmark.group = work
        result = benchmark.pedantic(function, rounds=rounds, warmup_rounds=int(warm_up))
        rows[work][by] = benchmark.stats["median"] * scale, target, remark(result) if remark else ""
        return result

    return measure


def pytest_terminal_summary(terminalreporter):
    write = terminalreporter.write_line
    write("| work | by | median | ratio | target | note |")
    write("|---|---|---|---|---|---|")
    for work, timings in rows.items():
        for by, (seconds, target, note) in timings.items():
            ratio = seconds / timings[OURS][0] if by != OURS and OURS in timings else None
            shown = f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"
            goal = f"{target}×{'' if ratio >= target else ', missed'}" if target and ratio else ""
            write(f"| {work} | {by} | {shown} | {f'{ratio:,.1f}×' if ratio else ''} | {goal} | {note} |")
