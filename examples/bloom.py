from hashlib import shake_128

from hypothesis import strategies as st

from lemmacheck import Claim, Trials

rare = Claim("bloom.false-positives", "n keys, 3 hashes and 3n/∛δ bits give false positives at a rate ≤ δ")


@rare.statistical({"keys": st.integers(1, 100), "delta": st.sampled_from([0.01, 0.1])}, scope="n ≤ 100")
def absent_keys_are_rarely_found(keys, delta):
    size = int(3 * keys / delta ** (1 / 3)) + 1

    def slots(salt, key):
        return {int(shake_128(f"{salt} {key} {i}".encode()).hexdigest(8), 16) % size for i in range(3)}

    def finds_an_absent_key(rng):
        salt = rng.integers(2**60)
        bits_set = set().union(*(slots(salt, key) for key in range(keys)))
        return slots(salt, "absent") <= bits_set

    return Trials(finds_an_absent_key, at_most=delta, runs=300)
