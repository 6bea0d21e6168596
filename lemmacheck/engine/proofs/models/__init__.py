"""What functions that are not written in Python do to symbolic values."""
