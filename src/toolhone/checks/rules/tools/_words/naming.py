"""Words that do not tell one tool from another."""

from toolhone.checks.wording.phrases import word_set

MEANINGLESS = word_set("""
    tool func function fn method handler helper util utils utility misc stuff thing things foo bar
    baz qux tmp temp my test untitled unnamed default main do it doit action op operation endpoint
    api data process handle v a something
""")
# These mean little, but are a tool's honest name when they stand with a real noun.
VAGUE_VERBS = word_set("run execute exec call invoke perform get set make new")
NOTHING = word_set("stuff thing things it something foo data misc")
GENERIC = word_set("""
    search fetch get list read write create update delete query run execute find send add set call
    remove edit lookup status info
""")
