"""Words that point to something which a server remembers between calls."""

from toolhone.checks.wording.phrases import Phrases, word_set

TARGET_WORDS = word_set("""
    current currently selected active focused chosen previously last recently loaded opened open
    whichever whatever foreground frontmost
""")
TARGET_CUES = TARGET_WORDS | word_set("set picked highlighted being use previous")
TARGET = Phrases(
    r"""
    (?:the |your |(?=currently))(?P<marker>current|selected|active|focused|chosen|loaded|
    (?:previous|last)(?= (?:search|query|listing))|
    (?:current|currently|previously|last|most recently)[ -]
    (?:selected|active|focused|chosen|open|opened|loaded|used|set|connected|attached|picked))
    [ ](?P<noun>[a-z]{2,20}(?: [a-z]{2,20})?)(?P<owns>'s)?|
    what(?:ever)? (?:is|was) (?:currently |last )?(?:selected|active|open|focused|highlighted)|
    (?:the|whichever|whatever) (?P<thing>[a-z]{2,20}) (?:that |which )?(?:is |was |you )?
    (?:(?:currently|last|previously|most recently) (?:selected|active|chosen|open|opened|loaded|
    set)|
    currently (?:[a-z]{2,20}ed|on|in)|(?:currently )?being (?:edited|viewed|worked on)|in use|
    (?<=is )(?:active|selected)|
    (?:selected|chosen|opened|loaded|set|picked) (?:earlier|last|before|previously|with|
    by \w{1,30}_\w{1,30}))
    """,
    r"""
    (?P<marker>(?:[当當]前|目前|上次|之前|先前|已|所)(?:所|已)?(?:[选選][中定择擇取]|激活|活[动動]|
    [打开開][开開启啟]|[加载載][载載入]|使用中|作用中)|
    [当當]前|目前|[选選][中定](?=的))的?(?P<noun>[\u3400-\u9fff]{1,8}|[ a-z]{2,20})
    """,
)
# What is current whoever asks: a reading, or the caller, and not something that was picked.
NOT_TARGETS = word_set("""
    time date day week month year season hour quarter period moment timestamp timezone weather
    forecast conditions temperature price prices rate rates market value values status state level
    balance version user users caller credentials token api authenticated logged account session
    conversation request call turn step message settings configuration config list set number count
    system server machine host process environment platform location position player one ones voice
    exchange stock total usage billing fiscal calendar local utc ingredient ingredients knowledge
""")
NOT_TARGETS_CHINESE = Phrases(
    "",
    "[时時][间間区區刻]|日期|天[气氣]|[温溫]度|[价價]格|[股汇匯][价價率]|[状狀][态態况況]|"
    "用[户戶]|使用者|[余餘][额額]|"
    "版本|[热熱][门門]|[库庫]存|位置|登[录錄入]|系[统統]|支[持援]|可用|所有|[仅僅只]|[数數]量|"
    "行情|[会會][话話]",
)
BEFORE_TARGET = word_set("of in on to from into for within inside at against onto with under")
MERELY_CURRENT = ("current", "当前", "當前", "目前")
NOUN_END = BEFORE_TARGET | word_set(
    "and or as is are if by that which using so when it its the an has was will you"
)
NOUN_END_CHINESE = "[的中里裡上下内內并並和为為进進]|添加|[执執]行"
IDS = word_set("id ids uuid number key handle token code sha symbol")
PLACES = word_set("directory dir folder")
COPIES_OUT = word_set("capture export download")  # classes of verbs
ALSO_GIVEN = ("selected", "chosen", "active", "所选", "所選")
BECOMES = ("becomes ", "become ", "as ", "keeps ")
SETS = Phrases(
    r"(?:set|select|choose|switch|change|pick)e?s?", "[设設][置定为為]|[选選][择擇取定]|切[换換]"
)
SESSIONS = word_set("token handle session ticket")
SELECTORS = word_set("select choose pick switch use set open load activate focus change attach")
HANDLES = word_set(
    "id ids uuid key token handle ref path url uri name number code hash session ticket filename"
)

STICKY_WORDS = word_set("subsequent later following future further next")
STICKY = Phrases(
    r"(?:for|by|to|in|that|which|affects?) (?:all |any |the |every )?(?:subsequent|later|"
    r"following|future|further)"
    r" (?:\w{1,20} )?(?:calls?|operations|commands|requests|queries|tools|actions)|"
    r"(?:subsequent|later|future) (?:\w{1,20} )?(?:calls|operations|commands|queries|"
    r"tools) (?:will )?"
    r"(?:use|act|apply|operate|run|target|work)",
    "(?:[后後][续續]|之[后後]|此[后後]|接下[来來])的?(?:所有)?.{0,4}(?:操作|[调調]用|呼叫|命令|"
    "指令|查[询詢]|[请請]求)",
)
HANDS_BACK = Phrases(
    r"returns?|returned|pass|ids?|token|handle|cursor|cached?", "返回|回[传傳]|[传傳]入"
)

ACTS_ON = Phrases(
    r"(?:acts?|operates?|works?|applies|runs?) (?:on|to|in|against)|uses the|affects",
    "作用[于於]|[针針][对對]",
)
ORDER_WORDS = word_set(
    "first after before prior beforehand previously once requires already earlier"
)
# These are matched against a sentence in which the other tool's name has been replaced by `@`.
COMES_FIRST = Phrases(
    r"""
    (?:call|use|run|invoke|with|via|using|calling)(?: the)? @[^.@]{0,30} (?:first|beforehand|
    before (?:this|you|it|[a-z]{2,20}ing(?! (?:the )?@)))|
    first,? (?:\w{1,20} ){0,5}@|
    (?:only|called|used|this|works|available|fails) (?:\w{1,20} ){0,2}(?:after|once|
    until) (?:\w{1,20} ){0,4}@|
    (?:requires?|needs?) (?:\w{1,20} ){0,5}@|
    before (?:using|calling|running) this[^.@]{0,50}@|
    tool @ (?:must|has to|needs to|should) (?:be|have been) (?:called|run|used|invoked)(?! after)
    """,
    "先[^。@]{0,10}@|@[^。@]{0,6}之?[后後][^。]{0,3}(?:才|再|[调調]用|使用|呼叫)",
)
# A step that must come first, with no tool named.
PREPARED = Phrases(
    r"""
    must (?:first|already(?! be connected to)) (?:be |have been |have )?
    (?:open|load|select|connect|log|sign|start|initiali[sz]|choose|chosen)\w{0,6}|
    must (?:be |have been )?(?:open|load|select|connect|log|sign|start|initiali[sz]|choose|chosen)
    \w{0,6}(?: \w{1,20}){0,3} (?:first|beforehand)
    """,
    "(?:[必][须須]|需要?|[请請])先(?:打[开開]|[开開][启啟]|[加载載][载載入]|[选選][择擇取]|"
    "[连連][接线線]|登[录錄入]|初始化)",
)
LOOKS_UP = Phrases(
    r"to (?:get|obtain|find|see|list|discover|retrieve|look|learn|check|fetch|resolve|plan)|"
    r"ids?|returned|token|handle|unless|if",
    "[获獲取][取得]|得到|查[询詢看]|[编編][号號]|如果",
)
