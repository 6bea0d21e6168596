"""The only package that uses the internals of Hypothesis."""
