"""Whatever reads a text and infers from it. Internal to spia-eval: use `spia_eval`."""
