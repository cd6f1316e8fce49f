"""A hotel's MCP server, badly described on purpose. It changes nothing."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("hotel", log_level="ERROR")


@server.tool(description="Main function.")
def fn_a(n: int, t: str) -> str:
    return f"Wake-up call for room {n} at {t}."


@server.tool(description="Service request.")
def fn_b(n: int, s: int) -> str:
    return f"Housekeeping job {s} booked for room {n}."


@server.tool(description="Returns info.")
def qry(x: str) -> str:
    return f"{x} is in room 214."


@server.tool(description="Returns info (v2).")
def qry2(x: int) -> str:
    return f"Room {x} owes 182.50."


@server.tool(description="Does the update.")
def upd(n: int, f: bool) -> str:
    return f"Do not disturb is {'on' if f else 'off'} for room {n}."


@server.tool(description="Creates it.")
def mk(g: str, c: str, k: int) -> str:
    return f"Booked a {c} room for {g}, {k} nights."


@server.tool(description="External.")
def ext(d: str, p: int) -> str:
    return f"A taxi for {p} to {d} is on its way."


if __name__ == "__main__":
    server.run()
