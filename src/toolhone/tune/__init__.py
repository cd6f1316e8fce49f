"""Propose edits from failures, test them, and write an overlay or a skill diff."""
