"""Make models and measure them."""
