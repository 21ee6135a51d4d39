"""QuasiLeak-Bench detectors: running one, and scoring its predictions."""
