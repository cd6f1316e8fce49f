"""Words for what a call changes, what a repeat of it does, and how it fails."""

from toolhone.checks.wording.phrases import Phrases, word_set

# Classes of verbs, as meaning/verbs.txt names them.
MOVES_MONEY = word_set("pay refund transfer buy sell deposit withdraw")
SUMS = word_set("amount sum cents value quantity price")
COSTLY_TWICE = MOVES_MONEY | word_set("book send")
ADDS_UP = COSTLY_TWICE | word_set("toggle increase decrease")
MAKES_ANOTHER = ADDS_UP | word_set(
    "create add submit comment reply forward notify invite publish upload copy donate borrow renew"
)
RISKY = COSTLY_TWICE | word_set("deploy publish merge cancel")
PLAIN_READS = word_set("get list search count")

# What can be created, merged or stripped in the reply alone, with nothing stored.
MADE_IN_REPLY = word_set("""
    chart graph plot diagram image summary preview plan query sql uuid password qr hash url link
    report text string strings html markdown json csv whitespace duplicates numbers regex prompt
    snippet code template suggestion suggestions estimate quote thought payload
""")
# Verbs that more often head the name of a read, as in `log_search` and `order_status`.
WEAK_VERBS = word_set("""
    log file open report record note review score rate grade plan order check-out build compose
    draft generate make new index text message follow watch monitor use resolve complete split
    divide confirm snapshot dump keep issue post release start continue flag label tag mark switch
""")
# In a name, these say that much is lost at once.
WIPES = word_set("destroy erase purge wipe drop truncate account database repository cluster all")
DESTROYS_FOR_GOOD = word_set("delete destroy erase purge wipe drop truncate 删除 销毁 清空 抹除")

REPORTS = word_set("history status details info summary stats statistics list policy options count")
ACTS_ON_REPORTS = word_set(
    "delete clear purge wipe erase remove reset update set create add edit change"
)
OFTEN_WRITES = word_set(
    "log file record order issue post start mark tag label flag confirm resolve complete"
)
MONEY = word_set("""
    payment charge transfer refund order payout booking reservation purchase trade buy amount price
""")

SIDE_EFFECT_WORDS = word_set("""
    delete deletes purge purges erase erases clear clears archive archives reset resets remove
    removes overwrite overwrites cancel cancels update updates increment increments charges mark
    marks create creates send sends save saves write writes destroying erasing deleting wiping
""")
SIDE_EFFECT = Phrases(
    r"""
    (?:and|also|then|side effect,? (?:it|this)) (?:also |then |it |permanently |automatically ){0,2}
    (?:(?:delete|purge|erase|clear|archive|reset|remove|overwrite|cancel|update|increment)s? (?:it|
    them|the|all|each|every|any|its|their|those)|
    (?:deletes|purges|erases|archives|charges)|marks? (?:\w{1,20} ){1,3}as|
    (?:creates?|sends?) (?:it|one|an? (?:\w{1,20} )?(?:email|notification|message))|
    (?:saves?|writes?) (?:it|them) to)|(?<=, )(?:destroying|erasing|deleting|wiping)
    """,
    "(?:[并並]且?|同[时時]|然[后後]|[随隨][后後])[会會]?(?:[将將把].{1,8}?)?(?:永久|"
    "自[动動])?(?:[删刪]除|清[空除]|[标標][记記]?[为為]|扣[款除]|重置)",
)
NEGATION = Phrases(
    r"not|never|no|nothing|without|cannot|n't|doesn't|won't|would|how|whether|who|to|use|before|"
    r"can",
    "不|[无無未]|是否|如何",
)
FOR_GOOD = Phrases(
    r"permanently (?:delete|remove|erase|destroy)s?|"
    r"(?:completely )?overwrites (?:the|any|all|existing)",
    "永久[删刪移]除|[彻徹]底[删刪]除",
)
NO_UNDO = Phrases(
    r"cannot be undone|can't be undone|irreversibl[ey]|permanently|for good|for ?ever|and all",
    "不可[恢复復撤逆]|[无無]法[恢复復撤]|永久",
)
CANNOT_UNDO = Phrases(
    r"(?:cannot|can't) be undone|is irreversible|(?:permanently|for good)(?=\.)",
    "不可[撤逆]|[无無]法[撤复復]",
)
UNDOABLE = Phrases(
    r"trash|recycle|soft|reversible|can be (?:restored|undone|recovered)|cache",
    "回收站|垃圾桶|(?<!不)可[恢复復]",
)
SAYS_READ_ONLY = Phrases(
    r"(?:is|this) (?:a )?read-only (?:tool|operation)|(?:tool|operation|this) is read-only",
    "[只唯][读讀](?:操作|工具)",
)
MAY_WRITE = Phrases(
    r"saves?|writes?|downloads?|creates?|deletes?|updates?|executes?|runs?|sql|marks?",
    "保存|[储儲]存|[写寫]入|[删刪]除|[执執]行",
)
REPEATS_ADD_UP = Phrases(
    r"(?:not|non)[ -]idempotent|(?:each|every) call (?:creates|adds|sends|charges|appends|makes)|"
    r"(?:twice|again) (?:creates|adds|sends|charges|will create)",
    "非[幂冪]等|每次(?:[调調]用|呼叫)都?[会會]?(?:[创創新][建增]|[发發传傳]送|扣)",
)
RETRY_SAFETY = Phrases(
    r"""
    idempoten\w{1,3}|retry|retries|retried|retrying|twice|again|repeat\w{0,4}|duplicat\w{1,4}|
    dedup\w{0,9}|no-op|
    already\w{0,20}|(?:each|every|second) (?:call|time)|more than once|only once|
    overwrit\w{1,3}|replaces|if (?:it |one )?exists
    """,
    "[幂冪]等|重[试試复複覆]|再次|多次|每次|已存在|覆[盖蓋写寫]|[两兩]次",
)
RETRY_KEYS = word_set("idempotency idempotent dedupe dedup deduplication nonce")
FAILURE = Phrases(
    r"""
    fail\w{0,4}|errors?|raises?|throws?|refus\w{1,3}|reject\w{0,3}|declin\w{1,3}|denied|invalid|
    not found|
    no-op|does nothing|cannot be (?!undone|reversed|recovered|restored)\w{1,20}|otherwise|unless|
    insufficient|
    times? out|[45]\d\d|if (?:\w{1,20} ){0,5}(?:not|no|already|missing|unknown)|\w{1,20}_not_found|
    only \w{1,20} \w{1,20} can|(?:changes|charges) nothing|nothing (?:is|was|changes|happens)|
    (?:gets?|answers|gives|yields|or) [`'"]?(?![a-z]{1,20}_id)[a-z]{1,20}_\w{1,30}|
    (?:if|when) (?:\w{1,20} ){0,5}(?:none|taken|expired|full|closed|locked|offline|unavailable)
    """,
    "失[败敗]|[错錯][误誤]|[报報][错錯]|[异異]常|拒[绝絕]|不存在|不足|否[则則]|超[时時]|"
    "逾[时時]|找不到|已[满滿]|查[无無]|未找到|[无無]效|[过過]期",
)
MONEY_TALK = Phrases(
    r"(?:credit|debit|stored|saved) card|bank account|charges?|debits?|pays?|refunds?|payment|"
    r"money|funds|wallet|s card|deposit",
    "[扣付退收汇匯]款|支付|[转轉][账帳]|信用卡",
)
