"""The built-in model: its weights, and the llama.cpp server that runs them."""
