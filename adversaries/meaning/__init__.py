"""Whether an output still says what a passage said, with no key. The models read English only."""
