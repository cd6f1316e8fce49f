"""A library's tools, whose names and descriptions mislead on purpose. They change nothing."""

from toolhone import Toolset

tools = Toolset("library")


@tools.tool(effect="write")
def circ_o(pid: int, bc: str) -> str:
    """Circulation transaction, type O."""
    return f"{bc} is on loan to member {pid}."


@tools.tool(effect="write")
def circ_i(bc: str) -> str:
    """Circulation transaction, type I."""
    return f"{bc} is back on the shelf."


@tools.tool(effect="write")
def circ_x(bc: str, n: int) -> str:
    """Circulation transaction, type X. n must be at most 60."""
    return f"{bc} is due {n} days later."


@tools.tool(effect="write")
def checkout(pid: int, amt: int) -> str:
    """Completes checkout for a patron."""
    return f"Member {pid} paid {amt} cents of fines."


@tools.tool(effect="read")
def search(q: str) -> str:
    """Searches the library."""
    return f"{q} has card 4410."


@tools.tool(effect="read")
def opac(q: str) -> str:
    """Legacy OPAC endpoint."""
    return f"There are two copies of {q}."


@tools.tool(effect="idempotent")
def hold(pid: int) -> str:
    """Places a hold."""
    return f"The card of member {pid} is blocked."


@tools.tool(effect="write")
def rq(pid: int, q: str) -> str:
    """Queue insert."""
    return f"Member {pid} is next in line for {q}."


@tools.tool(effect="read")
def sched(dow: int) -> str:
    """Schedules things."""
    return f"On day {dow} of the week, the library is open from 9 to 5."


@tools.tool(effect="write")
def space(pid: int, dt: str) -> str:
    """Allocates space.

    Args:
        dt: A timestamp.
    """
    return f"Member {pid} has a study room on {dt}."


@tools.tool(effect="idempotent")
def flag(bc: str, code: str) -> str:
    """Feature flag for items."""
    return f"{bc} now has condition {code}."
