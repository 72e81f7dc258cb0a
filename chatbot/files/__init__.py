"""Read the files that users hand to Grice, and write files safely."""
