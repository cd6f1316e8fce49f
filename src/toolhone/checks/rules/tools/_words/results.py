"""Words for how much a tool returns, and for fields that a model cannot use."""

from toolhone.checks.wording.phrases import Phrases, word_set

PAGING = word_set("""
    limit page pages cursor offset max top first last count size take skip after before since until
    from start end head tail num n k per depth days range token next
""")
EVERYTHING = Phrases(
    r"(?:all|every|entire|whole|complete|full)(?! (?:details?|information|info|metadata|fields|"
    r"available|supported|two|three|four|five|six|seven|eight|nine|ten|twelve|\d{1,2} ))",
    "所有|全部|全量|整[个個]|完整|每一",
)
# Said outright: the reply is as large as the data.
UNBOUNDED = Phrases(
    r"""
    ever|
    (?:entire|whole|complete|full) (?:\w{1,20} ){0,2}(?:history|database|table|graph|log|archive|
    catalog|catalogue|dataset|ledger)|
    all[ -]time|since the beginning
    """,
    "一次性?(?:返回|回[传傳])|不分[页頁]|有史以[来來]|"
    "(?:全部|所有|完整)的?.{0,4}(?:[历歷]史|[记記纪紀][录錄]|日[志誌])|"
    "整[个個](?:[数數][据據]|[资資]料)[库庫]",
)
BOUNDED = Phrases(
    r"""
    (?:up to|at most|top|first|last|latest|newest|recent|max|maximum(?: of)?|limited to|
    capped at) (?:\d{1,9}|ten|five|twenty)|
    \d{1,9} (?:most|latest|newest|results|items|entries)|paginated|truncat\w{1,3}|at a time
    """,
    r"(?:最多|前|最近|最新|至多) ?\d|(?<!不)分[页頁]",
)
# Collections that grow with use, unlike the kinds, templates or settings that a server offers.
GROWING = word_set("""
    users customers orders messages emails logs events transactions records rows tickets issues
    comments invoices payments contacts products documents posts history entries patients bookings
    log readings measurements loans visits sales reservations
""")

OPAQUE = word_set(
    "uuid guid mimetype etag checksum hash sha md5 sha1 sha256 inode blobid rowid objectid"
)
READABLE = word_set("""
    name title label summary description text content message subject caption filename path body
    email username displayname snippet data blob
""")
RETURNS = Phrases(r"returns?|returning", "返回|回[传傳]")
OPAQUE_WORDS = OPAQUE | word_set("mime uuids guids")
DUMPS = word_set("dump export")
OWNERS = word_set("id number path filename url repo")  # the parts of one thing are seldom many
TO_A_FILE = Phrases(
    r"to (?:an? )?(?:\w{1,9} )?(?:file|disk)|(?:download|returns an?) (?:link|url)",
    "到文件|到[档檔]案",
)
QUERIES = word_set("query q keyword keywords pattern term")
