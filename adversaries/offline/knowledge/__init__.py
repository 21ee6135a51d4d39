"""What the reader knows before it sees a text. Everything loads on first use."""
