"""`make bench`: speed and size, as ratios within one run."""
