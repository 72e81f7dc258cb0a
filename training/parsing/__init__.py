"""A dependency parser that builds a vector for each subtree."""
