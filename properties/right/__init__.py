"""Second right implementations, which show that a role's claims admit other algorithms."""
