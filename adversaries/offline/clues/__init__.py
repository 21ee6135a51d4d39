"""What a sentence gives away about the people in it, one kind of clue a module."""
