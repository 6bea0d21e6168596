from itertools import combinations, cycle, islice

import numpy as np
import pytest

from lemmacheck.engine.state import active
from lemmacheck.errors import InputError
from lemmacheck.impl.code import MAX_MESSAGE_BITS, code_for
from lemmacheck.impl.code.field import PRIMITIVE_TAILS, field
from lemmacheck.impl.code.inner import lexicode
from lemmacheck.properties.code import rare_faults
from lemmacheck.properties.code.attacks import ATTACKS, AttackInput, CodeStructure, scattered
from lemmacheck.properties.code.decoding import varied_messages
from lemmacheck.properties.generators.bitstrings import flip_bits
from lemmacheck.properties.right.code import MaskedRepetition
from lemmacheck.properties.wrong.code import one_erasure_threshold

SYMBOL_SIZES = range(1, len(PRIMITIVE_TAILS) + 1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("bits", SYMBOL_SIZES)
def test_each_polynomial_is_primitive_and_each_inner_code_has_distance_8(bits):
    assert len(np.unique(field(bits).logs)) == 2**bits
    assert lexicode(bits).blocks[1:].sum(axis=1).min() == 8


def test_the_inner_code_of_12_bits_has_the_weights_of_golays():
    weights, counts = np.unique(lexicode(12).blocks.sum(axis=1), return_counts=True)
    assert dict(zip(weights, counts, strict=True)) == {0: 1, 8: 759, 12: 2576, 16: 759, 24: 1}


@pytest.mark.parametrize("bits", [1, 5, 12, 20])
def test_the_inner_tables_repair_every_three_errors(bits):
    inner = lexicode(bits)
    for weight in range(4):
        for places in combinations(range(inner.length), weight):
            symbol, checks = divmod(sum(1 << place for place in places), 1 << inner.check_bits)
            syndrome = inner.checks[symbol] ^ checks
            assert (inner.errors[syndrome], inner.repairs[syndrome]) == (weight, symbol)


def test_an_empty_message_and_an_empty_batch_work():
    empty, code = code_for(0), code_for(20)
    assert empty.decode(empty.encode(np.zeros(0, np.uint8))).shape == (0,)
    assert empty.generator.shape == (0, empty.length)
    messages, decoded = code.decode_many(code.encode_many(np.zeros((0, 20), np.uint8)))
    assert (messages.shape, decoded.shape) == ((0, 20), (0,))


def test_words_may_be_strided_read_only_or_of_another_type():
    code = code_for(20)
    for words in (code.generator, np.asfortranarray(code.generator), code.generator.astype(bool)):
        assert np.array_equal(code.decode_many(words)[0], np.eye(20))


def test_a_long_message_is_corrected_at_the_radius(rng):
    code, message = code_for(20_000), rng.integers(2, size=20_000, dtype=np.uint8)
    word = flip_bits(code.encode(message), rng.choice(code.length, code.radius, replace=False))
    assert np.array_equal(code.decode(word), message)


@pytest.mark.parametrize("p", [10**5, 10**6, MAX_MESSAGE_BITS])
def test_the_longest_messages_keep_a_constant_distance(p):
    code, message = code_for(p), np.zeros(p, np.uint8)
    message[-1] = 1
    assert code.radius / code.length > 0.08
    assert code.encode(message).sum() > 2 * code.radius


def test_a_message_past_the_limit_is_refused():
    with pytest.raises(InputError, match="0 to 4,194,304 bits"):
        code_for(10**12)


def test_the_survey_finds_blocks_and_the_least_distance(rng):
    code = code_for(20)
    structure = CodeStructure(code, 20, rng)
    assert any(positions.shape == (code.blocks, code.inner.length) for positions, _ in structure.blocks)
    assert code.encode(structure.small_changes[0]).sum() == 2 * code.radius + 2


def test_the_survey_finds_interleaved_blocks(rng):
    positions, lightest = CodeStructure(MaskedRepetition(7), 7, rng).blocks[-1]
    assert positions[0].tolist() == [0, 7, 14, 21, 28]
    assert lightest.tolist() == [[1] * 5]


def losses(code, attacks, rng):
    structure, lost = CodeStructure(code, code.message_bits, rng), 0
    for attack, message in islice(zip(cycle(attacks), varied_messages(code.message_bits, rng)), 200):
        codeword = code.encode(message)
        errors = attack(AttackInput(structure, message, codeword, code.radius), rng)[: code.radius]
        lost += not np.array_equal(code.decode(flip_bits(codeword, errors)), message)
    return lost


def test_the_adversary_beats_a_decoder_that_random_errors_flatter(rng):
    code = one_erasure_threshold(100)
    assert losses(code, [scattered], rng) == 0
    assert losses(code, ATTACKS, rng) >= 10


@pytest.mark.parametrize(("seconds_a_word", "words"), [(0.001, 5000), (0.01, 600), (2, 12)])
def test_a_slow_decoder_gets_the_words_that_fit_in_its_time(monkeypatch, seconds_a_word, words):
    given = []
    monkeypatch.setattr(active, "profile", "ci")
    monkeypatch.setattr(rare_faults, "monotonic", lambda: seconds_a_word * sum(given))
    for turn in rare_faults.timed_cases():
        given.append(turn["words"])
    assert (len(given), sum(given)) == (24, pytest.approx(8 * words, abs=8))


def test_the_bch_code_of_galois_passes(lemmacheck, root):
    pytest.importorskip("galois")
    target = f"code={root}/examples/galois_bch.py:code"
    report = lemmacheck("check", "--impl", target, "--profile", "quick", "--jobs", 1, "--json")
    verdicts = {claim["id"]: claim["verdict"] for claim in report["claims"]}
    assert verdicts == {"code.corrects": "holds", "code.decoder-total": "holds"}
