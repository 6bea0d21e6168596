"""From a claim to its verdict: the runs of a claim, of each of its checks, and of a stored case."""
