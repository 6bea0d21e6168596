"""The Kushilevitz–Mansour learner, lemma by lemma as Cslib states it, and our adaptive method.

The final theorem is a weak test: its sample size is so generous that most wrong learners still learn. So each
lemma has a claim of its own. In the order of the proof they are `estimates`, `search`, `keeps_heavy`,
`few_buckets`, `queries`, `hypothesis`, `error_on_accurate`, `accuracy_probability`, `sample_size` and
`learns`.

    cases, learner       small cases, and the built-in learner's parts
    edge_estimates       estimates that are only just accurate
    search_steps         one symbolic step of the shipped search
    all_sizes            the whole search, for every n
    query_learners       the roles `fourier_learner` and `heavy_coefficients`
    learner_runs         whole runs, for `learns` and `learns_trees`
    entry_points         spies on `lemmacheck.learn` and `lemmacheck.heavy_coefficients`
    adaptive_cases       the targets of `adaptive`
    adaptive_argument    the steps of its argument
    kernel_bodies        what `time` needs to count the compiled kernel
"""
