"""Read command lines without running them: those that scripts take, and those that call them."""
