"""The shared types, the event log's format, and the reading of users' files."""
