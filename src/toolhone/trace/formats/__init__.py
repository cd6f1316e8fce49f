"""One module for each transcript format. Each gives a `FORMAT`, and is found by being here."""
