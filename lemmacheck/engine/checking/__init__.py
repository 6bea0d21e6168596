"""From a claim to its verdict. Read in this order.

| module | job |
|---|---|
| `claim_run` | `check_claim`: runs the claim's checks, and gives the verdict |
| `check_run` | the run of one check: which cases it meets, and in what order |
| `ledger` | adds the cases of a check up to its evidence |
| `survey` | runs a check past its first failure, as a baseline needs |
| `proving`, `growth_run` | the runs of a proof from strategies, and of a growth check |
| `replay`, `flattened` | runs a stored counterexample again |
"""
