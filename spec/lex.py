"""The language Lex(V), and the search for first certificates with an oracle for it."""

from lemmacheck.spec.language import String, Verifier, rank, strings


def lex_verifier(verifier: Verifier, z: String, k: int, w: String) -> bool:
    """Prop 6.6: V_lex accepts the certificates of z whose rank is at most k."""
    return rank(w) <= k and verifier(z, w)


def in_lex(verifier: Verifier, z: String, k: int, p: int) -> bool:
    """Def 6.5: (z, k) is in Lex(V) iff z has a certificate of rank at most k."""
    return any(lex_verifier(verifier, z, k, w) for w in strings(p))


def few_oracle_calls(calls: int, p: int) -> bool:
    """Claim 6.3: binary search asks p times, and once more to tell a non-member."""
    return calls <= p + 1
