"""Read transcripts, count what tools cost, and locate the step that went wrong."""
