"""The only door to a model: the litellm client, the spaCy pipelines and the cache."""
