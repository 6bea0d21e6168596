"""The search over the paths of a proof."""
