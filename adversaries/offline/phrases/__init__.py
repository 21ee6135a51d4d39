"""The stretches of a sentence that name a person, a role, an organisation or a place."""
