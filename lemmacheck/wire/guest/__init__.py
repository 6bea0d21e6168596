"""Code in another Python."""
