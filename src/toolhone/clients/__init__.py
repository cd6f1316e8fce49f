"""Drive a coding agent. Each is one file here, named for `agent:NAME`, that sets `CLIENT`."""
