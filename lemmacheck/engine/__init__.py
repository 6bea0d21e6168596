"""The engine: it runs a claim in this process, and gives the verdict as plain data.

The files here are its core. Read them in this order.

| file | holds |
|---|---|
| `claims`, `roles` | what a user declares: a claim, its checks, and the code that they call |
| `assertions`, `plain` | what a check calls as it runs, such as `expect` and `count` |
| `exceptions` | the ways in which a case ends early |
| `state` | `active`, the state of the process, to which those calls write |
| `case_run` | one check run on one case, and the judgement of it |
| `failures` | what an error means for the case, and how a report describes it |
| `origins` | how one fault is told from another, also across releases |
| `results` | the verdict, the evidence and the counterexample, as reports store them |
| `copies`, `display`, `seeds`, `tracebacks` | helpers |

Then read `checking`, which runs a whole claim, and `kinds`, which has a file for each kind of evidence.
"""
