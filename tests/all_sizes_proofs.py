"""The checks of the built-in claims that prove a whole lemma for all sizes."""

WHOLE = {
    "cert.vc-dimension": ["no_two_points_are_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.littlestone-dimension": ["no_tree_of_depth_two_is_shattered", "a_one_in_a_codeword_makes_it_one"],
    "cert.sparse": ["the_index_pairs_off_the_ones", "has_as_many_ones_as_its_codeword"],
    "lex.oracle-calls": ["the_whole_search_finds_the_first"],
    "protocol.perfect-soundness": ["no_run_accepts_a_non_member"],
    "protocol.completeness": ["a_hypothesis_with_t_errors_convinces"],
    "uniform.markov": ["each_lost_word_costs_more_than_t_errors"],
    "fourier.parseval": ["the_squares_sum_to_the_mean_square", "the_squares_sum_to_one"],
    "fourier.sign-rounding": ["errs_within_it_on_the_whole_cube"],
    "fourier.tree-norm": ["every_tree_has_a_small_norm"],
    "km.keeps-heavy": ["the_last_level_has_the_heavy_sets"],
    "km.few-buckets": ["few_survive_at_every_level"],
    "km.error-on-accurate": ["all_sets_are_within_the_bound"],
}
