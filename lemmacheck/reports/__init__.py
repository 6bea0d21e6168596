"""Reports of a run: writing, reading, merging and comparing them."""
