"""Where the search gets its inputs: random choices, random edits, and edits that aim at a comparison."""
