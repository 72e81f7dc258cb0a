"""The classic networks, from the perceptron to the pointer-generator. Each is one file that states its equations."""
