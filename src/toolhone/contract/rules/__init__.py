"""One rule a file. Each is given a `Pair`: a definition as it was, and as it is."""
