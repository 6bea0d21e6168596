"""What work would cost, and the one way in which hopeless work is refused before it starts.

The rates are fixed, and roughly those of one core, so the same input is refused on every machine.
Times are whole seconds, since a count such as 2^p may be far beyond a float.
"""

from decimal import Decimal

from lemmacheck.errors import InputError
from lemmacheck.impl.language import Instance

LEARNING_SECONDS = 12 * 3600  # the longest that a learner may take

_GATES_PER_SECOND = 50 * 10**9  # a scan runs each gate on thousands of certificates at once
_POINT_BITS_PER_SECOND = 2 * 10**9
_PICOSECONDS = 10**12
_UNITS = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}


def search_seconds(instance: Instance, calls: int) -> int:
    """For so many verifier calls. The verifier has up to two gates for each number that z spells out."""
    number_bits = instance.language.certificate_bits.bit_length()
    return calls * (1 + 2 * len(instance.z) // number_bits) // _GATES_PER_SECOND


def reading_seconds(bits: int) -> int:
    """For building and labelling points of so many bits in all."""
    return bits // _POINT_BITS_PER_SECOND


def compiled_query_seconds(queries: int, columns: int, gates: int, jobs: int) -> int:
    """For KM's queries to a decision diagram, on 3 GHz cores with AVX-512, if few buckets survive."""
    return queries * (12 + 10 * columns + gates) // (jobs * _PICOSECONDS)


def python_query_seconds(queries: int, inputs: int) -> int:
    """For KM's queries to a Python function, not counting the function's own time."""
    return queries * (500 + 50 * inputs) // _PICOSECONDS


def out_of_reach(cause: str, advice: str = "") -> InputError:
    """The refusal of work past a stated limit. The advice says what to do instead."""
    return InputError(f"out of reach: {cause}. {advice}" if advice else f"out of reach: {cause}")


def require_within(limit_seconds: int, seconds: int, work: str, advice: str = "Raise --limit") -> None:
    if seconds > limit_seconds:
        cost = f"an estimated {_format_duration(seconds)}, and the limit is {_format_duration(limit_seconds)}"
        raise out_of_reach(f"{work}. That takes {cost}", advice)


def require_at_most(limit: int, size: int, work: str, advice: str = "") -> None:
    if size > limit:
        raise out_of_reach(f"{work}; the limit is {limit:,}", advice)


def _format_duration(seconds: int) -> str:
    """Such as "3 days" or "1.1e+60 years"."""
    if seconds == 1:
        return "1 second"
    unit = next((unit for unit, length in _UNITS.items() if seconds >= 2 * length), "seconds")
    shift = max(0, seconds.bit_length() - 64)
    amount = (seconds >> shift) * Decimal(2) ** shift / _UNITS[unit]
    return f"{amount:,.0f} {unit}" if amount < 10**6 else f"{amount:.1e} {unit}"
