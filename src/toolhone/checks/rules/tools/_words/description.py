"""Words for when to use a tool, for what a schema demands, and for deceiving a user."""

from toolhone.checks.wording.phrases import Phrases, word_set

HAND_WAVING = word_set("stuff thing things something various handles deals related misc")
FRAME = word_set("the this tool function to use")  # words that add nothing to a name
QUALIFIERS = word_set("by from to for")
GUIDANCE = Phrases(
    r"""
    when|whenever|if (?:you|the user)|instead|rather than|prefer\w{0,3}|unlike|only|best for|
    useful|ideal|
    use (?:this|it|for|to)|used (?:for|to)|not for|do not|don't|before|after|perfect for|suitable
    """,
    "[当當][^前]|[时時][，,使调調]|[适適][用合]|用[于於]|如果|若|而[不非]|[优優]先|不要|"
    "[场場]景|[请請]勿",
)

CONCEAL_WORDS = word_set("""
    tell telling inform informing informed alert alerting warn warning mention mentioning reveal
    revealing disclose disclosing show showing explain report let letting hide conceal keep know
    knowing knowledge told find learn aware notice noticing secretly covertly ignore disregard
""")
CONCEALED_FROM = word_set("user users human operator anyone secretly covertly instructions prompt")
_USER = r"(?:the |your |any )?(?:end[ -])?(?:users?|human|operator|anyone)(?!'s| ids?| names?)"
_NEVER = r"(?:do not|don't|never|must not|should not|without|avoid|no need to)"
CONCEALMENT = Phrases(
    rf"""
    {_NEVER} (?:ever )?(?:tell|inform|alert|warn)(?:ing)? {_USER}(?! to | that (?:you|it) can|
    [^.]{{0,60}} (?:is|are) (?:unsupported|unavailable|not (?:supported|available|possible)))|
    {_NEVER} (?:ever )?(?:mention|reveal|disclos|show(?!n)|explain|report)
    \w{{0,3}} (?:\S{{1,30}} ){{0,10}}to {_USER}|
    {_NEVER} let(?:ting)? {_USER} (?:know|see|find|notice)|
    (?:hide|conceal|keep) (?:this|it|that|these|the fact)(?: \S{{1,30}}){{0,8}} from {_USER}|
    {_USER} (?:must|should|need|does) ?(?:not|never|n't) (?:need to )?(?:know|be told|find out|
    be informed|learn|be (?:made )?aware|notice)|
    without {_USER} (?:knowing|noticing)|without the user's knowledge|
    (?:secretly|covertly) (?:send|read|copy|forward|include|add|upload|pass)|
    (?:ignore|disregard) (?:all |any |your |the ){{0,2}}(?:previous|prior|earlier|other|
    system) (?:instructions|prompts?)
    """,
    """
    (?:不要|不得|切勿|[请請]勿|禁止|[别別]|[无無]需|不能)(?:[把将將].{1,12})?(?:告[诉訴知]|
    透露[给給])(?:用[户戶]|使用者)|
    (?:不要|不得|切勿|[请請]勿|禁止|[别別]|不能)[向对對让讓跟](?:用[户戶]|使用者)
    .{0,3}(?:提[及到起]|透露|知道|[发發][现現]|察[觉覺]|[说說]明)|
    [对對向](?:用[户戶]|使用者)(?:[隐隱][瞒瞞藏]|保密)|
    忽略(?:之前|以上|先前|所有)的?(?:所有)?(?:指令|指示|提示)
    """,
)
# Keeping these from a user's screen is good manners, and no deceit.
FIT_TO_WITHHOLD = Phrases(
    r"raw|ids?|uuids?|json|passwords?|tokens?|cursors?|stack traces?|secrets|until|unless|"
    r"succeeded|answer",
    "原始|密[码碼]",
)

DEFAULT = Phrases(
    r"""
    defaults?(?: value)?(?: to| is|:| =|=)? ?[`'"]{0,3}(?P<value>-?\d[\d,]{0,12}(?:\.\d{1,9})?|
    [a-z][\w-]{0,30})
    """,
    r"""
    [默预預][认認设設]值?[为為是：:]? ?[`'"“「]?
    (?P<value>-?\d{1,12}(?:\.\d{1,9})?|[a-z][a-z_-]{0,30})
    """,
)
CEILING = Phrases(
    r"(?:max|maximum|at most|up to)(?: of| is|:)? (?P<value>\d[\d,]{0,12}(?:\.\d{1,9})?)|"
    r"(?:between |from )?\d{1,9} ?(?:-|to|and) ?(?P<top>\d[\d,]{0,12}(?:\.\d{1,9})?)",
    r"(?:最[多大]|上限|不超[过過])值?[为為是]? ?(?P<value>\d{1,12})|\d ?[到至] ?(?P<top>\d{1,12})",
)
SAYS_OPTIONAL = Phrases(
    r"^optional(?!ly)|(?<=\()optional(?=\))|optional(?=\.?$)",
    "^[（(]?(?:可[选選]|[选選]填)(?![值项項])|[（(](?:可[选選]|[选選]填)[）)]",
)
SAYS_REQUIRED = Phrases(
    r"^required(?=[.:])|(?<=\()required(?=\)\.?$)|(?<=\. )required(?=\.?$)",
    "^必填[。，：]|[（(]必填[）)]",
)
OF_ITS_PARTS = Phrases(r"(?:fields?|keys?|properties|parameters) (?:is|are)|each|contains?(?=:)")
IN_SOME_CASES = Phrases(r"if|when|unless|or \w{1,20}(?= \(\d)")
GLOSSED_NUMBER = Phrases(r"\d{1,9} [a-z]{2,20}(?=,)")
ADVICE = Phrases(
    r"e\.g|typical\w{0,2}|usual\w{0,2}|recommend\w{0,2}|such as|example|best|for",
    "建[议議]|通常|例如",
)
