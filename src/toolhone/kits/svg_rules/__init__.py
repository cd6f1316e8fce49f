"""The rules of `toolhone kit deck check-svg`. Each is given one page."""
