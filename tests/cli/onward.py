import shlex


def next_command(output):
    """The words after `toolhone` in the line that ends a report, as a shell would read them."""
    label, program, *words = shlex.split(output.splitlines()[-1])
    assert (label, program) == ("Next:", "toolhone"), output
    return words
