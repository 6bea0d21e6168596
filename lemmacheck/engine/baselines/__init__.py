"""Baselines: whether a claim has got worse or weaker since an earlier report.

A claim is worse if a case that passed then fails now, or if it has a new fault. It is weaker if it asks less.
A guided search meets other cases after every edit of the code, so neither rule uses them. The listed and the
randomly drawn cases depend on the claim and the seed alone.

While a check runs, it fills the `record` of its evidence:

| module | records |
|---|---|
| `recording` | a digest of its cases |
| `terms` | the limits, rates and tolerances that it asks for |
| `sample` | a few cases at the edges of its strategies, and what became of the baseline's |
| `faults` | after a refutation: which cases fail, and which distinct faults they show |

Afterwards `comparison` compares the records of two results, with `pairing` to say which check is which.
`reports/baseline.py` does that for each claim of two reports.
"""
