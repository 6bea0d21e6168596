"""Wrong verifiers and oracles for Lex(V), and wrong searches for the first certificate."""

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl import lex
from lemmacheck.impl.bits import Bits, to_bits, to_number
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex import (
    LexLanguage,
    LexOracle,
    Oracle,
    Ranks,
    binary_search,
    first_assignment,
    first_certificate,
)
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.impl.wires import Wire, Wires, at_most
from lemmacheck.properties.generators.formulas import Clauses
from lemmacheck.properties.lex import first_certificate as lex_first
from lemmacheck.properties.lex import oracle_calls
from lemmacheck.properties.lex.oracle import lex_oracle
from lemmacheck.properties.lex.oracle_calls import first_rank
from lemmacheck.properties.lex.verifier import verifier_on_wires
from lemmacheck.properties.wrong.sat import distinct_by_digits

wrong_first = mistake(lex_first.first_certificate, caught_by="lex.first-certificate")


@mistake(verifier_on_wires, caught_by="lex.verifier")
def rank_strictly_below(language: LexLanguage, z: Wires, w: Wires) -> Wire:
    """Asks for rank(w) < k."""
    return ~at_most(z[-len(w) :], w) & language.base.verifier(z[: -len(w)], w)


@mistake(lex_oracle, caught_by="lex.oracle")
def keeps_its_assumptions(language: Language, z: Bits) -> Oracle:
    """Leaves each bound in the solver, so that one "no" spoils all later answers."""
    oracle, bounds = LexOracle(language, z), []

    def ask(k: int) -> bool:
        bounds.append(k)
        return oracle(min(bounds))

    return ask


@mistake(oracle_calls.binary_search, caught_by="lex.oracle-calls")
def confirms_the_answer(oracle: Oracle, certificate_bits: int) -> Bits | None:
    """Asks once more about the rank that it found."""
    found = binary_search(oracle, certificate_bits)
    return found if found is not None and oracle(to_number(found)) else None


@mistake(oracle_calls.binary_search, caught_by="lex.oracle-calls")
def never_asks_for_membership(oracle: Oracle, certificate_bits: int) -> Bits | None:
    """Makes only p calls, and so takes a non-member for one whose certificate is all ones."""
    last = (1 << certificate_bits) - 1
    return binary_search(lambda k: k == last or oracle(k), certificate_bits)


@mistake(oracle_calls.all_ranks, caught_by="lex.oracle-calls")
def starts_at_rank_one(oracle: Oracle, certificates: int) -> Ranks | None:
    """Counts the ranks from 1, as the paper does, while the oracle counts from 0."""
    return Ranks(1, certificates) if oracle(certificates) else None


@mistake(oracle_calls.halved, caught_by="lex.oracle-calls")
def keeps_the_middle(oracle: Oracle, ranks: Ranks) -> Ranks:
    """Keeps the middle rank although the oracle has ruled it out."""
    middle = (ranks.low + ranks.high) // 2
    return Ranks(ranks.low, middle) if oracle(middle) else Ranks(middle, ranks.high)


@mistake(oracle_calls.halved, caught_by="lex.oracle-calls")
def middle_in_512_bits(oracle: Oracle, ranks: Ranks) -> Ranks:
    """Adds the two ends in 512 bits, which only a p past every listed case overflows."""
    middle = (ranks.low + ranks.high) % 2**512 // 2
    return Ranks(ranks.low, middle) if oracle(middle) else Ranks(middle + 1, ranks.high)


@mistake(oracle_calls.only_rank, caught_by="lex.oracle-calls")
def waits_for_the_ends_to_cross(ranks: Ranks) -> int | None:
    """Goes on while one rank is left, as a search for a key that may be absent does."""
    return ranks.low if ranks.low > ranks.high else None


@mistake(lex_first.search, caught_by="lex.first-certificate")
def fixes_only_a_prefix(language: Language, z: Bits) -> Bits | None:
    """Settles the first half of the bits, and then sets every further bit that it can."""
    found = first_certificate(language, z)
    for place in range(language.certificate_bits // 2, language.certificate_bits):
        if found is not None and language.accepts(z, raised := found | (np.arange(len(found)) == place)):
            found = raised
    return found


@wrong_first
def last_variable_first(clauses: Clauses, variables: int) -> Bits | None:
    """Counts with variable 1 as the least significant bit."""
    mirrored = [[(variables + 1) * np.sign(literal) - literal for literal in clause] for clause in clauses]
    found = first_assignment(mirrored, variables)
    return None if found is None else found[::-1]


@wrong_first
def only_the_variables_used(clauses: Clauses, variables: int) -> Bits | None:
    """Ends the assignment at the highest variable that occurs."""
    return first_assignment(
        clauses, max((abs(literal) for clause in clauses for literal in clause), default=1)
    )


@wrong_first
def drops_empty_clauses(clauses: Clauses, variables: int) -> Bits | None:
    """Leaves out the empty clause, which its solver does not take."""
    return first_assignment([clause for clause in clauses if clause], variables)


@wrong_first
def zero_is_no_answer(clauses: Clauses, variables: int) -> Bits | None:
    """Tests the rank for truth, so the assignment of all zeros counts as none."""
    found = first_assignment(clauses, variables)
    return found if found is not None and to_number(found) else None


@wrong_first
def sets_pure_literals(clauses: Clauses, variables: int) -> Bits | None:
    """Makes a literal true when its negation never occurs, which keeps satisfiability but not the order."""
    literals = {literal for clause in clauses for literal in clause}
    return first_assignment([*clauses, *([pure] for pure in literals if -pure not in literals)], variables)


@wrong_first
def rank_in_a_float(clauses: Clauses, variables: int) -> Bits | None:
    """Passes the rank through a float, which holds 53 bits."""
    found = first_assignment(clauses, variables)
    return None if found is None else to_bits(int(float(to_number(found))) % 2**variables, variables)


@wrong_first
def variables_in_a_byte(clauses: Clauses, variables: int) -> Bits | None:
    """Stores the number of a variable in a byte."""
    wrapped = [
        [((abs(literal) - 1) % 256 + 1) * np.sign(literal) for literal in clause] for clause in clauses
    ]
    return first_assignment(wrapped, variables)


@wrong_first
def gives_up_as_unsatisfiable(clauses: Clauses, variables: int) -> Bits | None:
    """Tries the first 65,536 assignments, and reports none if they all fail."""
    instance = sat_instance(Formula(variables, clauses))
    return instance.language.scan(instance.z, basis=np.eye(variables, dtype=np.uint8)[-16:]).certificate


@wrong_first
def clauses_keyed_by_digits(clauses: Clauses, variables: int) -> Bits | None:
    """Drops repeated clauses by their literals joined with no separator, where [1, 2] is [12]."""
    return first_assignment(distinct_by_digits(clauses), variables)


@mistake(first_rank, caught_by="lex.oracle-calls")
def asks_again_to_be_sure(oracle: Oracle, certificate_bits: int) -> int | None:
    """Has the oracle confirm the rank that the search ended on, which is one call too many."""
    first = lex.first_rank(oracle, certificate_bits)
    return first if first is not None and oracle(first) else None
