"""The call pipeline, and wrappers that change what a model sees."""
