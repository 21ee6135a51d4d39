"""QuasiLeak-Bench as pure functions."""
