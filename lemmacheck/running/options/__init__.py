"""The options of a run (settings.py), as pyproject.toml stores them (project_file.py), and the claims that
they select (selection.py)."""
