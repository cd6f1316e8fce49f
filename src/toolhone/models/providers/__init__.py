"""One file for each provider. Its name is the prefix of its models, and it sets `PROVIDER`."""
