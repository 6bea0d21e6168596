"""Programs in any language."""
