"""What a check records for a baseline, and what it runs again against one. `reports/` compares the records.

A guided search meets other cases after every edit of the code, so no comparison rests on them. The listed
and the plainly drawn cases depend on the claim and the seed alone.

| module | job |
|---|---|
| `pairing` | which check of the baseline each of today's is |
| `recording` | the record of every check: its cases, its terms and a sample |
| `sample` | a few cases at the edges of the strategies, which show later if the claim is narrower |
| `faults` | after a refutation: which cases fail, and how many faults that is |
"""
