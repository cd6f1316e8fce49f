"""The only package that imports the MCP SDK."""
