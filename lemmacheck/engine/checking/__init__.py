"""From a claim to its verdict: `claim_run` runs its checks, `check_run` their cases, `replay` a stored one."""
