"""From characters to parsed sentences, whatever was done to the look of the text."""
