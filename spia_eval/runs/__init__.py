"""The runner, the run folder, statistics and gates."""
