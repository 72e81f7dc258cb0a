"""Word vectors: four ways to learn them, their file formats, and what can be asked of them."""
