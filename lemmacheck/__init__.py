"""Lemmas as executable claims."""
