"""Where the search gets its inputs. Each is a tree of choices, which the claim's strategies then draw.

| module | job |
|---|---|
| `dictionary` | values worth trying: known edges, and the constants of the code |
| `generation` | random choices for a fresh case |
| `mutation` | random edits of a case |
| `solving` | edits that aim at one comparison |
"""
