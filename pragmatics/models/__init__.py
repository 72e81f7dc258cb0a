"""The encoders, and the shipped classifiers on top of them."""
