"""Mask secrets and e-mail addresses in text that is stored, shown or shared."""

import re
from collections.abc import Iterable

MASK = "[redacted]"

_START = r"(?:\b|(?<=\\[nrt]))"  # in JSON text, a line begins after the letter of `\n`
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]*-----)?"
    rf"|{_START}(?:(?:sk|pk|rk)[-_][\w-]{{16,}}|(?:AKIA|ASIA)[A-Z0-9]{{16}}\b"
    r"|(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|gsk_|whsec_|xox[abeprs]-|xapp-|AIza)[\w-]{16,}"
    r"|(?:ya29\.|SG\.|pypi-|xai-)[\w.-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+"
)
_LABEL = (
    r"(?:(?:api|access|secret|private|account|signing)[-_]?key|secret|token|credentials?"
    r"|passw(?:or)?d|passphrase|(?<=_)pass|(?-i:(?<=[A-Z]_)KEY|\bpwd))"
)
_VALUE = r"[^\s\"'\\&,;<]"
# A label says that what follows is secret. The label stays.
_LABELLED = re.compile(
    rf"(?i)({_LABEL}\\?[\"']?\s*[:=]\s*\\?[\"'])[^\"'\\\n]{{4,200}}(?=\\?[\"'])"
    r"|(\b(?:cookie|authorization): )[^\"'\\\n]{8,}"
    rf"|(passw(?:or)?d(?:=|>| is (?=\S*\d)))(?!\[redacted){_VALUE}+"
    rf"|(\b(?:bearer|basic)\s+(?=[\w.~+/=-]*\d)|{_LABEL}\\?[\"']?\s*[:=]\s*\\?[\"']?"
    rf"|--{_LABEL} (?!-)|[?&](?:key|sig|signature)="
    rf"|\bcurl\b[^\n]{{0,200}}? (?:-u|--user) [^\s:]{{1,100}}:){_VALUE}{{6,}}"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,63}\b")


def mask_known(text: str, secrets: Iterable[str]) -> str:
    """Mask exact values. Very short ones, such as `DEBUG=1`, would only garble the text."""
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= 4:
            text = text.replace(secret, MASK)
    return text


def mask_secrets(text: str) -> str:
    """Mask what has the shape of a key, or is labelled as one."""
    text = _URL_PASSWORD.sub(rf"\1{MASK}", _SECRET.sub(MASK, text))
    return _LABELLED.sub(lambda found: found[found.lastindex or 0] + MASK, text)


def redact(text: str) -> str:
    """Mask secrets and e-mail addresses."""
    return _EMAIL.sub("[e-mail]", mask_secrets(text))
