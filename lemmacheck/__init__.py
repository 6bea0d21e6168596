"""Lemmas as executable claims. These names are the public API."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmacheck.api import check as check
    from lemmacheck.engine import plain as plain
    from lemmacheck.engine.assertions import by_profile as by_profile
    from lemmacheck.engine.assertions import case_rng as case_rng
    from lemmacheck.engine.assertions import count as count
    from lemmacheck.engine.assertions import expect as expect
    from lemmacheck.engine.assertions import observe as observe
    from lemmacheck.engine.assertions import premise as premise
    from lemmacheck.engine.assertions import require as require
    from lemmacheck.engine.assertions import state_scope as state_scope
    from lemmacheck.engine.assertions import tally as tally
    from lemmacheck.engine.chance.promises import Distribution as Distribution
    from lemmacheck.engine.chance.promises import Indistinguishable as Indistinguishable
    from lemmacheck.engine.chance.promises import Mean as Mean
    from lemmacheck.engine.chance.promises import Trials as Trials
    from lemmacheck.engine.claims import Claim as Claim
    from lemmacheck.engine.growth.counting.blocks import measure as measure
    from lemmacheck.engine.proofs.unknowns import Unknowns as Unknowns
    from lemmacheck.engine.roles import Implementation as Implementation
    from lemmacheck.engine.roles import alternative as alternative
    from lemmacheck.engine.roles import mistake as mistake
    from lemmacheck.engine.roles import part as part
    from lemmacheck.engine.roles import role as role
    from lemmacheck.errors import InputError as InputError
    from lemmacheck.theory.learning import heavy_coefficients as heavy_coefficients
    from lemmacheck.theory.learning import learn as learn
    from lemmacheck.wire.failures import ProgramError as ProgramError
    from lemmacheck.wire.programs import program as program
else:
    # Each name loads on first use, so that the command starts without numpy.
    _HOMES = {
        "engine.assertions": "by_profile case_rng count expect observe premise require state_scope tally",
        "engine.claims": "Claim",
        "engine.growth.counting.blocks": "measure",
        "engine.roles": "Implementation alternative mistake part role",
        "engine.chance.promises": "Distribution Indistinguishable Mean Trials",
        "api": "check",
        "wire.failures": "ProgramError",
        "wire.programs": "program",
        "engine.proofs.unknowns": "Unknowns",
        "errors": "InputError",
        "theory.learning": "heavy_coefficients learn",
    }
    __all__ = ["plain", *" ".join(_HOMES.values()).split()]

    def __getattr__(name):
        if name == "plain":
            return importlib.import_module("lemmacheck.engine.plain")
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(importlib.import_module(f"lemmacheck.{home}"), name)
        raise AttributeError(f"module 'lemmacheck' has no attribute {name!r}")
