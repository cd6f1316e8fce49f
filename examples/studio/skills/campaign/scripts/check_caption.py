"""Say whether a caption is short enough to post."""

import sys

LIMIT = 140

if len(sys.argv[1]) > LIMIT:
    sys.exit("The caption is too long.")
