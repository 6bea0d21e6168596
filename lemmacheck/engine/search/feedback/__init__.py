"""What the search learns from the code as it runs: the blocks that ran, and what was compared."""
