"""The claim that the fast ways to run a verifier agree with the verifier."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, expect, part
from lemmacheck.impl.bits import to_bits, to_rows
from lemmacheck.impl.language import Language, table_language
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, as_string_or_none, random_bits
from lemmacheck.properties.generators.common_checks import (
    ALIASING_SCOPE,
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    require_no_aliasing,
)
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    instances,
    observe_instance,
    spec_verifier,
)
from lemmacheck.spec.language import first_certificate, rank, strings

accepts_many = part(Language.accepts_many)
scan = part(Language.scan)

claim = Claim(
    "verifier.batches",
    "On one certificate, on many, and in a scan, the recorded circuit answers as the verifier does",
    source="ours, for Claim 6.2",
    lemmas=[first_certificate],
    roles=[accepts_many, scan],
)


@claim.search(
    {"instance": instances(max_p=4), "rows": st.lists(st.integers(0, 15), max_size=20)},
    scope="drawn instances",
    draws=(20, 150, 1500),
    examples=[
        {
            "instance": {"kind": "table", "n": 2, "p": 2, "accepted": [[1, 2], [2, 0]], "z": 1},
            "rows": [2, 0, 3],
        }
    ],
)
def drawn_instance(instance: Data, rows: list[int]) -> None:
    built = build_instance(instance)
    language, z, p = built.language, built.z, built.language.certificate_bits
    verdicts = {w: spec_verifier(language)(as_string(z), w) for w in strings(p)}
    if instance["kind"] == "table":
        listed = {as_string(to_bits(w, p)) for row, w in instance["accepted"] if row == instance["z"]}
        expect("certificates of a table", got={w for w in verdicts if verdicts[w]}, expected=listed)
    expect(
        "verdicts, one by one", got={w: language.accepts(z, as_bits(w)) for w in verdicts}, expected=verdicts
    )
    ws = to_rows(rows, p)
    expect(
        "verdicts of a batch",
        got=accepts_many(language, z, ws),
        expected=[verdicts[as_string(w)] for w in ws],
    )
    first, found = first_certificate(lambda _, w: verdicts[w], as_string(z), p), scan(language, z)
    expect("first certificate", got=as_string_or_none(found.certificate), expected=first)
    expect("number of calls", got=found.calls, expected=2**p if first is None else rank(first) + 1)
    observe_instance(instance)


@claim.search(
    {
        "dimension": st.just(17),
        "places": st.lists(st.integers(0, 2**17 - 1), max_size=3),
        "seed": st.integers(0, 99),
    },
    scope="affine spaces of up to 2^17 certificates of 70 bits",
    draws=(3, 20, 200),
    examples=[
        {"dimension": dimension, "places": places, "seed": 0}
        for dimension, places in [
            (0, []),
            (0, [0]),
            (3, [6, 5]),
            (16, [2**15 - 1]),
            (17, [98_309, 2**17 - 1]),
        ]
    ],
)
def planted_in_a_space(dimension: int, places: list[int], seed: int) -> None:
    """The verifier accepts only the candidates at these places, which lie in several blocks of the scan."""
    rng, p = np.random.default_rng(seed), 70
    origin = random_bits(rng, p)
    basis = random_bits(rng, dimension, p)
    basis[:, :dimension] = np.eye(dimension)
    planted = [
        as_string((origin + to_bits(place, dimension) @ basis) % np.uint8(2)) for place in sorted(places)
    ]
    language = table_language(1, p, [(0, rank(w)) for w in planted])
    found = scan(language, as_bits([0]), origin, basis)
    expect("first certificate", got=as_string_or_none(found.certificate), expected=next(iter(planted), None))
    expect("number of calls", got=found.calls, expected=min(places, default=2**dimension - 1) + 1)


@claim.search(
    [{"p": p} for p in OVERFLOW_WIDTHS],
    scope=f"a certificate among its neighbours, n = p = {OVERFLOW_SCOPE}; {ALIASING_SCOPE}",
)
def wide_batch(p: int) -> None:
    rng = np.random.default_rng(p)
    z, w = random_bits(rng, p), random_bits(rng, p)
    language = table_language(p, p, [(rank(as_string(z)), rank(as_string(w)))])
    ws = w ^ np.eye(p + 1, p, dtype=np.uint8)
    expect("verdicts of a batch", got=accepts_many(language, z, ws), expected=[0] * p + [1])
    expect("verdicts, one by one", got=[language.accepts(z, it) for it in ws], expected=[0] * p + [1])
    for other in z ^ np.eye(p, dtype=np.uint8)[[0, -1]]:
        expect("verdict on another instance", got=language.accepts(other, w), expected=False)
    require_no_aliasing(partial(accepts_many, language), [z, ws])
    require_no_aliasing(partial(scan, language), [z, w, ws[:2]], lambda it: as_string_or_none(it.certificate))


@claim.search([{"rows": 300}], scope="the meter by which other claims count the verifier's calls", roles=[])
def the_meter_counts_every_certificate(rows: int) -> None:
    counting, z, w = CountingLanguage(table_language(1, 9, [(0, 299)])), as_bits([0]), to_bits(0, 9)
    for ask, calls in (
        (partial(counting.verifier, [0], w.tolist()), 1),
        (partial(counting.accepts, z, w), 1),
        (partial(counting.accepts_many, z, to_rows(range(rows), 9)), rows),
        (partial(counting.scan, z), 300),
    ):
        before = counting.calls
        ask()
        expect("calls counted", got=counting.calls - before, expected=calls)
