"""Reproduces both papers on the product's update rules. `docs/papers.md` has the command and the results."""
