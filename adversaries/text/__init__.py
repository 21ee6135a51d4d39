"""How text is compared: what is only cosmetic, and what is a placeholder."""
