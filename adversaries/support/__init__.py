"""The ground floor: errors, the cache and private files. It knows of no people or models."""
