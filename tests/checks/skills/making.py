"""Write skills to disk and audit them."""

import textwrap

import toolhone

DESCRIPTION = "Plans a herb bed. Use when the user asks what to sow."


def write_skill(root, body="", *, name="herbs", description=DESCRIPTION, extra="", files=None):
    folder = root / "skills" / name
    head = f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n# Title\n\n"
    for path, text in {"SKILL.md": head + textwrap.dedent(body), **(files or {})}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


def findings(*sources, rule=None, **options):
    found = toolhone.check(*sources, **options).findings
    return [finding for finding in found if rule in (None, finding.rule)]


def verdicts(*sources, **options):
    """Each finding as `rule:severity`, in name order."""
    return sorted(f"{found.rule}:{found.severity}" for found in findings(*sources, **options))
