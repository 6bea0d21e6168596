"""Decoding words with exactly as many errors as each code's own radius, beside BCH decoders."""

import numpy as np
import pytest

from lemmacheck.impl.code import code_for

WORDS = 2000
GALOIS_WORDS, KOMM_WORDS = 100, 10
# For p: the BCH code of length N − 1 with the largest radius among those that hold p bits, as (m, t).
BCH = {20: (8, 55), 64: (9, 87), 256: (11, 247)}
BCHLIB_LARGEST_RADIUS = 64
each_size = pytest.mark.parametrize("p", BCH)


def work(p):
    return f"decoding {WORDS:,} words at the radius, p = {p}"


def random_bits(*shape):
    return np.random.default_rng(shape).integers(2, size=shape, dtype=np.uint8)


def errors(words, length, radius):
    flips = np.tile(np.arange(length) < radius, (words, 1)).astype(np.uint8)
    return np.random.default_rng(length).permuted(flips, axis=1)


def remark(length, radius):
    return lambda _: f"N = {length}, t = {radius}"


@each_size
def test_ours(timed, p):
    code, messages = code_for(p), random_bits(WORDS, p)
    words = code.encode_many(messages) ^ errors(WORDS, code.length, code.radius)
    decoded, _ = timed(work(p), lambda: code.decode_many(words), remark=remark(code.length, code.radius))
    assert np.array_equal(decoded, messages)


@each_size
def test_galois(timed, p):
    galois = pytest.importorskip("galois")
    m, t = BCH[p]
    bch, messages = galois.BCH(2**m - 1, d=2 * t + 1), random_bits(GALOIS_WORDS, p)
    words = bch.encode(messages)
    words += galois.GF2(errors(*words.shape, t))
    options = {"scale": WORDS / len(words), "rounds": 3, "remark": remark(words.shape[1], t)}
    decoded = timed(work(p), lambda: bch.decode(words), by="galois", target=20, **options)
    assert np.array_equal(decoded, messages)


@each_size
def test_komm(timed, p):
    komm = pytest.importorskip("komm")
    m, t = BCH[p]
    bch = komm.BCHCode(m, 2 * t + 1)
    decoder, messages = komm.BerlekampDecoder(bch), random_bits(KOMM_WORDS, bch.dimension)
    words = bch.encode(messages) ^ errors(len(messages), bch.length, t)
    options = {"scale": WORDS / len(words), "rounds": 3, "remark": remark(bch.length, t)}
    decoded = timed(work(p), lambda: decoder.decode(words), by="komm", **options)
    assert np.array_equal(decoded, messages)


@each_size
def test_bchlib(timed, p):
    """At our radius or bchlib's largest, in the least field that leaves it room for m·t check bits."""
    bchlib = pytest.importorskip("bchlib")
    t, octets = min(BCHLIB_LARGEST_RADIUS, code_for(p).radius), -(-p // 8)
    m = next(m for m in range(5, 16) if 8 * octets + m * t < 2**m)
    bch, messages = bchlib.BCH(t, m=m), np.packbits(random_bits(WORDS, p), axis=1)
    length = 8 * octets + bch.ecc_bits
    words = np.array([[*message, *bch.encode(message.tobytes())] for message in messages], np.uint8)
    flips = np.packbits(errors(WORDS, length, t), axis=1)
    words[:, : flips.shape[1]] ^= flips
    received = [(word[:octets].tobytes(), word[octets:].tobytes()) for word in words]

    def decode(data, checks):
        message = bytearray(data)
        bch.decode(data, checks)
        bch.correct(message)
        return message

    options = {"by": "bchlib", "target": 1 if t == code_for(p).radius else None, "remark": remark(length, t)}
    decoded = timed(work(p), lambda: [decode(*word) for word in received], **options)
    assert np.array_equal(decoded, messages)


@pytest.mark.parametrize("p", [1000, 100_000, 1_000_000])
def test_encoding_a_certificate(timed, p):
    code, message = code_for(p), random_bits(p)
    codeword = timed(f"encoding one message, p = {p:,}", lambda: code.encode(message))
    assert codeword.sum() > 2 * code.radius
