"""Plans a run, then takes its documents through the stages."""
