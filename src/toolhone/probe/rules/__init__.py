"""One rule a file. Each is given a tool and the attempts that were made on it."""
