"""Who is in a text, and which words are about whom."""
