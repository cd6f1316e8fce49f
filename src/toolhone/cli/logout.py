import click

from toolhone.cli.output import emit


@click.command("logout")
@click.argument("url", required=False)
@click.option("--all", "everywhere", is_flag=True, help="Forget the sign-in to every server.")
def command(url: str | None, everywhere: bool) -> int:
    """Forget the sign-in to a remote server, and revoke its tokens there.

    \b
    Example:
      toolhone logout https://example.com/mcp
    """
    from toolhone.core.aio import run_sync
    from toolhone.mcp import oauth
    from toolhone.mcp.address import Address
    from toolhone.mcp.remote import url_of

    if bool(url) == everywhere:
        raise click.UsageError("Give the server's URL, or --all.", click.get_current_context())
    if not url:
        forgot = oauth.forget_all()
        emit("Deleted every stored token; none was revoked." if forgot else "Nothing was stored.")
        return 0
    address = Address(url)
    account = oauth.Account(url_of(address))
    if not run_sync(account.is_signed_in()):
        emit(f"You are not signed in to {address.label}. The URL must be written as it was then.")
    elif run_sync(account.sign_out()):
        emit(f"Signed out of {address.label}. Its tokens are deleted and revoked.")
    else:
        emit(f"Signed out of {address.label}. Its tokens are deleted; it did not revoke them.")
    return 0
