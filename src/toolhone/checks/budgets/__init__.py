"""What skills, instructions and tools cost, and the limits that `[budget]` declares."""
