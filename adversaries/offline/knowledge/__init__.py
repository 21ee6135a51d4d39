"""What the reader knows before it sees a text."""
