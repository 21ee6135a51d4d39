"""What `--adversary` can name. The readers themselves are in the `adversaries` package."""
