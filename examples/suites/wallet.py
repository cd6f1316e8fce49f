"""Three tools that are easy to mix up: a price, a balance and a transfer. The data is made up."""

from typing import Annotated, Literal

from pydantic import Field

import toolhone
from toolhone import ToolError, Toolset

Token = Literal["ETH", "BTC", "SOL", "USDC"]

PRICES = {"ETH": 3120.5, "BTC": 64250.0, "SOL": 142.8, "USDC": 1.0}

tools = Toolset("wallet", max_tokens=None)
wallets = {
    "0xABC": {"ETH": 1.5, "USDC": 250.0},
    "0xDEF": {"ETH": 0.25, "BTC": 0.04, "SOL": 12.0},
}


def holdings(address: str) -> dict[str, float]:
    if address not in wallets:
        raise ToolError(
            f"No wallet has the address {address[:60]}.",
            fix="Ask the user to check the address.",
            code="WALLET_NOT_FOUND",
        )
    return wallets[address]


@tools.tool(effect="read")
def get_token_price(token: Token) -> dict:
    """Get the market price of one token in US dollars. Use when the user asks what a token costs.
    For what a wallet holds, use get_wallet_balance.

    Args:
        token: The token's symbol.
    """
    return {"token": token, "usd": PRICES[token]}


@tools.tool(effect="read")
def get_wallet_balance(address: str) -> dict:
    """Get the amount of each token that a wallet holds. Use when the user names an address.
    For what a token costs, use get_token_price.

    Args:
        address: The wallet's address, such as 0x123.
    """
    return {"address": address, "balance": holdings(address)}


@tools.tool(effect="destructive")
def send_tokens(
    sender: str, recipient: str, token: Token, amount: Annotated[float, Field(gt=0)]
) -> dict:
    """Send tokens from one wallet to another. It cannot be undone, so use it only when asked to.

    Args:
        sender: The address that pays, such as 0x123.
        recipient: The address that is paid, such as 0x456.
        token: The token's symbol.
        amount: How many tokens to send.
    """
    source, target = holdings(sender), holdings(recipient)
    if (held := source.get(token, 0)) < amount:
        raise ToolError(
            f"{sender} holds only {held} {token}. Nothing was sent.",
            fix="Tell the user, and ask for a smaller amount.",
            code="NOT_ENOUGH",
        )
    source[token], target[token] = held - amount, target.get(token, 0) + amount
    return {"sent": amount, "token": token, "left": source[token]}


if __name__ == "__main__":
    toolhone.serve(tools)
