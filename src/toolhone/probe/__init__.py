"""Call tools well and badly, and report only what was seen."""
