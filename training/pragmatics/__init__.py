"""How the weights that Grice ships are made: a file for each adapter's examples, and the importance vectors."""
