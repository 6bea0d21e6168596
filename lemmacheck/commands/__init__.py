"""One module for each command. Heavy imports wait inside the functions, to keep `--help` quick."""
