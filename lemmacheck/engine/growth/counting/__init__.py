"""Counts the steps and the memory of running code."""
