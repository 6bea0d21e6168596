"""Failures that do not reach the check: caught by the code, or raised in a thread, a task or a child."""
