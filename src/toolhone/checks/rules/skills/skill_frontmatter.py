import re
from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.ERROR)
def skill_frontmatter(skill: Skill) -> Iterator[Problem]:
    """A skill has no frontmatter that can be read, or no description in it.

    The description is all that a model sees before it picks a skill. Loaders skip a skill that has
    none, mostly without a word.

    Fix: Start the file with a `---` line, then `name:` and `description:`, then another `---`.
    """
    if not skill.frontmatter and skill.yaml_error:
        cause = skill.yaml_error.replace(str(skill.path), skill.path.name)
        line = re.match(r"[^:]*:(\d+)", cause)
        yield Problem(
            message=cause,
            fix="Write `key: value` lines, indent with spaces, and quote a value with symbols.",
            at=int(line[1]) if line else 1,
        )
    elif not skill.frontmatter:
        opened = skill.text.lstrip().startswith("---")
        cause = "frontmatter that no `---` line closes" if opened else "no frontmatter"
        yield Problem(message=f"{skill.path.name} has {cause}.")
    elif not skill.description:
        value = skill.fields.get("description")
        state = "is missing or empty" if value is None or isinstance(value, str) else "is not text"
        yield Problem(
            message=f"`description` {state}.",
            fix="Give a `description` that says what the skill does and when to use it.",
            at=("description",),
        )
    elif not skill.text.startswith("---"):
        yield Problem(
            message="Blank space comes before the frontmatter, so strict loaders do not see it.",
            fix="Make `---` the very first line.",
        )
