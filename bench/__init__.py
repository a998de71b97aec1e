"""Measures Quietude's quality, and runs the denoisers that it is compared with. See README.md here."""
