"""The public functions. Each takes any source, and is exported lazily by `toolhone`."""
