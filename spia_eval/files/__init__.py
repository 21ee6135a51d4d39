"""Reads files as people really save them. It knows formats, not what the rows mean."""
