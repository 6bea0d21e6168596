"""Claims, roles and the five kinds of evidence. Nothing here knows any learning theory."""
