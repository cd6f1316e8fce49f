"""Write a first suite: from tools, with or without a model, or from a failed run."""
