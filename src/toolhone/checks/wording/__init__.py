"""Reading the prose of definitions: its language, its sentences and its set phrases."""
