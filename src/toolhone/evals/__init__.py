"""Suites, graders, trials and statistics."""
