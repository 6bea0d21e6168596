"""The algorithms. They share no code with `spec`, which judges them."""
