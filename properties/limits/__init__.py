"""Work that is out of reach is refused before it starts."""
