"""Make the data of the `proof` recipe from public sets."""
