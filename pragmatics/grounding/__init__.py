"""Claims against evidence, and sums against arithmetic."""
