"""Known-wrong implementations, each tied to the claim that must refute it."""
