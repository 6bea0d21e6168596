"""The samples are the bits of Threefry2x64-13 (Salmon et al. 2011), each used once."""

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, expect, part
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.properties.km.cases import seeded_samples, seeds
from lemmacheck.spec.km.samples import stream_bit, threefry

sample_points = part(Samples.points, name="km_estimates.Samples.points")


claim = Claim(
    "km.generator",
    "Every bit of every sample is its own bit of Threefry2x64-13, which gives its published vectors",
    source="Salmon et al. 2011",
    lemmas=[threefry, stream_bit],
    roles=[sample_points],
)

# Counter, key and output, from the file kat_vectors of Random123.
PUBLISHED_VECTORS = [
    [0, 0, 0, 0, 0xF167B032C3B480BD, 0xE91F9FEE4B7A6FB5],
    [*[2**64 - 1] * 4, 0xCCDEC5C917A874B1, 0x4DF53ABCA26CEB01],
    [
        *(0x243F6A8885A308D3, 0x13198A2E03707344, 0xA4093822299F31D0, 0x082EFA98EC4E6C89),
        *(0xC3AAC71561042993, 0x3FE7AE8801AFF316),
    ],
]


@claim.exhaustive([{"vector": i} for i in range(3)], scope="the three published vectors")
def gives_the_published_vectors(vector: int) -> None:
    words = PUBLISHED_VECTORS[vector]
    expect("words", got=list(threefry((words[0], words[1]), (words[2], words[3]))), expected=words[4:])


@claim.search([{"keys": 64}], scope="64 keys")
def uses_every_bit_of_the_key(keys: int) -> None:
    drawn = np.array([seeded_samples(1, 1, seed).key for seed in range(keys)])
    expect("bits that vary", got=np.bitwise_or.reduce(drawn ^ drawn[0]).tolist(), expected=[2**64 - 1] * 2)


@claim.search(
    {
        "seed": seeds,
        "stream": st.integers(0, 12_287),
        "block": st.integers(0, 2**40),
        "m": st.integers(1, 9000),
    },
    draws=(3, 30, 500),
    examples=[
        {"seed": 0, "stream": 300, "block": 2**40 + 1, "m": 8300},
        {"seed": 1, "stream": 12_287, "block": 0, "m": 64},
    ],
    scope="places up to sample 2⁵² and column 4,096",
)
def draws_the_defined_bits(seed: int, stream: int, block: int, m: int) -> None:
    samples, start = seeded_samples(1, m, seed), 4096 * block
    key, rows = (int(samples.key[0]), int(samples.key[1])), [*range(0, m, 61), m - 1]
    expected = [[stream_bit(key, s, start + row) for s in (stream, 0)] for row in rows]
    expect(
        "bits", got=sample_points(samples, np.array([stream, 0]), start, start + m)[rows], expected=expected
    )
