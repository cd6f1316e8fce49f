"""Rules that read definitions, and probes that call tools."""
