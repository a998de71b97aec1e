"""One module for each group of the product's claims. Each section yields figures with their targets."""
