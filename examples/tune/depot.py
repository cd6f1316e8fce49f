"""A courier depot's tools, badly described on purpose. They change nothing."""

from toolhone import Toolset

tools = Toolset("depot")


@tools.tool(effect="read")
def op1(r: str) -> str:
    """Gets data."""
    return f"Parcel {r} is at the Leeds depot."


@tools.tool(effect="read")
def op2(c: str, w: float) -> str:
    """Runs a calculation."""
    return f"Sending {w:g} kg to {c} costs {4 + 2 * w:.2f}."


@tools.tool(effect="idempotent")
def op3(r: str, d: str) -> str:
    """Updates a record."""
    return f"Parcel {r} will be delivered on {d}."


@tools.tool(effect="idempotent")
def op4(r: str, m: str) -> str:
    """Sets the mode."""
    return f"Parcel {r} now has service level {m}."


@tools.tool(effect="destructive")
def op5(r: str) -> str:
    """Processes a record."""
    return f"Shipment {r} is cancelled."


@tools.tool(effect="read")
def op6(q: str) -> str:
    """Gets items."""
    return f"There are two pickup lockers in {q}."


@tools.tool(effect="write")
def op7(u: str, t: str) -> str:
    """Handles an entry."""
    return f"Driver {u} was told: {t}"


@tools.tool(effect="write")
def op8(v: int, k: int) -> str:
    """Makes an entry."""
    return f"Fault of kind {k} logged for van {v}."
