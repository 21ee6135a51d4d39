"""What a reader decided about a run's findings, and the release that follows from it."""
