"""The server that the stored samples beside it were made from."""

from toolhone import ToolError, Toolset

tools = Toolset("shop")


@tools.tool(effect="read")
def get_price(item: str) -> str:
    """Return the price of an item."""
    if item != "tea":
        raise ToolError(f"No {item} is sold here.", fix="Ask for tea instead.")
    return "3 euros"


@tools.tool(effect="write")
def buy(item: str, n: int = 1) -> str:
    """Buy an item."""
    return f"Bought {n} of {item}."
