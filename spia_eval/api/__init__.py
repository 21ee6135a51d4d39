"""What `spia_eval` exports. The command line calls the same functions."""
