"""Find a tool's definition in source code, and change it there."""
