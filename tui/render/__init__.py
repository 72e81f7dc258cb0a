"""Text, scores and plots as the terminal and the report show them."""
