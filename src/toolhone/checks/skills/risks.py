"""The wording of steps that cannot be undone, and of waiting for the user's word.

A step is irreversible by its verb and its object together: one deletes an adverb or an account.
"""

import re
from typing import NamedTuple

from toolhone.checks.skills.openings import USER, ZH_FEW, Opening
from toolhone.checks.wording.phrases import Phrases


class Risk(NamedTuple):
    verbs: Opening
    objects: Phrases


def _verbs(english: str, passive: str, chinese: str) -> Opening:
    """An order, the name of a tool that is called, or `should be deleted`."""
    calling = r"(?:call|invoke|use|run) (?:the )?`?(?:\w{0,60}_)?(?=[a-z]+_)"
    lead = rf"(?:permanently |irreversibly |{calling})?"
    order = rf"{lead}(?:{english})(?:_\w+|(?= ))(?! of\b)"
    return Opening(order + f"|be (?:{passive})" * bool(passive), f"{ZH_FEW}(?:{chinese})")


def _objects(english: str, chinese: str) -> Phrases:
    """Nouns that end their phrase: `the file`, but not `the file extension`."""
    ends = r"""$|[^\w ]| \W| (?:\w+(?:ed|ly|er)|that|which|who\w*|from|in|on|at|to|for|with\w*|by|is
    |of (?!contents)|as|via|using|you|they|once|after|if|when|not|now|one|the|all|every|each)\b"""
    return Phrases(rf"(?:{english})(?={ends})|^permanently", chinese)


_STORES = r"""(?:file|folder|table|database|schema|account|bucket|volume|backup|snapshot|repo|user
|cluster|instance|original|photo|namespace|server|disk|drive|stack|environment)s?|director(?:y|ies)
|branch(?:es)?|repositor(?:y|ies)|trash|production|permanently|irreversibly"""
RISKS = (
    Risk(
        _verbs("remove|drop|empty|overwrite|truncate|tear down", "", "清除|覆[盖蓋]|移除"),
        _objects(_STORES, r"文件|[档檔]案|目[录錄]|[数數][据據][库庫]|[账帳][户戶号號]|[备備]份"),
    ),
    Risk(
        _verbs(
            "delete|erase|wipe|purge|destroy|shred|terminate|decommission|deactivate|revoke|ban",
            "deleted|erased|wiped|purged",
            "[删刪][掉除]|清空|[销銷][毁毀]|注[销銷]",
        ),
        _objects(
            rf"""{_STORES}|(?:record|e?mail|message|document|customer|contact|log|invoice|order|row
            |ticket|device|resource|event|key|download)s?|entries|data|everything|history|access
            |credentials""",
            r"""文件|[档檔]案|目[录錄]|分支|[记記紀][录錄]|[数數][据據]|[资資]料|[账帳][户戶号號]
            |[备備]份|照片|[邮郵]件|日[志誌]|[订訂][单單]|[库庫表]|回收站|永久|[彻徹]底""",
        ),
    ),
    Risk(
        _verbs(
            "send|e-?mail(?! invit| campaign| newsletter)|text|post|publish|tweet|broadcast|submit",
            "sent|published",
            "[发發][送给給出布佈]|群[发發]|寄[出给給]|提交[到给給]|推送",
        ),
        _objects(
            r"""(?<= )(?:e-?mail|invoice|newsletter|campaign|customer|client|subscriber|recipient
            |contact|member|vendor|supplier|attendee|invitation|invite|package|release|article|tweet
            |claim)s?|sms|(?:mailing|subscriber) list|everyone|publicly|live|blog|(?:web)?site
            |channel|slack|npm|pypi|twitter|linkedin|facebook|instagram|reddit|social media|office
            |the post""",
            r"""[邮郵]件|短信|[简簡][讯訊]|客[户戶]|所有人|全[员員体體]|公[众眾][号號]|微博|[网網]站
            |文章|群""",
        ),
    ),
    Risk(
        _verbs(
            """pay(?! (?:\\w+ )?attention)|charge|transfer|wire|refund|buy|purchase|sell|book|cancel
            |(?:issue|process|send|make|place|submit|execute|complete|run)(?=[ _](?:[a-z]+ ){0,2}
            (?:refund|payment|payroll|purchase|order|trade|transfer|money|fund)s?(?:\\n|`| (?:to|for
            |with|through|via)))""",
            "",
            "[转轉][账帳]|[扣付打退汇匯]款|支付|下[单單]|[购購][买買]|取消",
        ),
        _objects(
            r"""(?:card|customer|account|invoice|bill|supplier|vendor|payment|refund|purchase|order
            |trade|ticket|flight|seat|room|share|stock|subscription|booking|meeting|reservation
            |appointment|fund|amount|deposit|fee)s?|money|balance|salar(?:y|ies)|payroll
            |the transfer""",
            r"[转轉][账帳]|款|支付|[订訂下][单單]|[订訂][阅閱]|[预預][订訂约約]|票|[会會][议議]",
        ),
    ),
    Risk(
        _verbs(
            "deploy|push|release|promote|roll out|apply|run(?= \\w+ migration)|force",
            "",
            "部署|[发發][布佈]|[强強]制",
        ),
        Phrases(
            r"(?:to|into|on|against) (?:the )?(?:production|prod|live)|^force push",
            r"生[产產]|正式[环環]|[线線]上|[强強]制推送",
        ),
    ),
)
SAID_TO_BE_FINAL = Opening(
    r"""(?:this|it|which|that) (?:(?:cannot|can't) be (?:undone|reversed)|is irreversible)
    |force-push""",
    r"此操作(?:不可|[无無]法)(?:逆|撤[销銷]|恢[复復])",
)
# The object is in what came before.
POINTS_BACK = Phrases(
    r"^(?:\w+ly )?\w+ (?:it|them|these|those|each(?: one)?|all of them)|be \w+ed",
    r"它|其|[这這]些|[删刪][除掉]$",
)
PERHAPS_IRREVERSIBLE = Opening(
    r"""(?:delete|purge|erase|wipe|destroy) (?:the|all|every|each|old|these)(?![^\n]* rest)
    |merge the (?:pr|pull request)|submit the form|(?:send|e-?mail) (?:it to the|the (?:reply
    |message|letter|reminder|offer)s?)(?![^\n]* (?:your|\w*agent|model|reviewer|next|api
    |server))""",
    r"合[并併] ?pr",
)
DESTRUCTIVE_COMMAND = re.compile(
    r"""\b(?:rm\s+-[a-zA-Z]*[rR]\b|rm\s+-[rR]f|git\s+(?:push\s[^\n`]{0,60}(?:--force(?!-)
    |(?<=\s)-f\b)|push\s+(?:--force(?!-)|-f\b)|reset\s+--hard|clean\s+-[a-z]*f|branch\s+-D)
    |(?:DROP|TRUNCATE)\s+(?:TABLE|DATABASE|SCHEMA)|(?:terraform|pulumi|tofu)\s+destroy
    |terraform\s+apply\s[^\n`]{0,40}-?auto-approve|kubectl\s+delete\s+(?:namespace|ns|pvc?)\b
    |aws\s+s3\s+r[mb]\b|(?:npm|cargo|poetry)\s+publish|twine\s+upload|gh\s+repo\s+delete|dropdb
    |git\s+push\s+\w+\s+--delete|DELETE\s+FROM
    |find\s[^\n`]{1,80}\s-delete)[^\n`]*""",
    re.VERBOSE,
)
FORBIDS = Phrases(
    r"never|not|don't|avoid|no|instead of|rather than|cannot|forbidden|block|deny|offer to",
    r"不要|不得|禁止|切勿|避免|不能|不可",
)
DISPOSABLE = Phrases(
    r"""te?mp\w*|scratch|cached?s?|build|dist|node_modules|\w*pycache\w*|venv|generated|workspace
    |intermediate|dry.run|you (?:just )?(?:created|made|wrote)|test\w*|dead|sandbox|placeholder
    |example|sample|cop(?:y|ies)|(?:from|in) (?:the|your) (?:list|draft|text|output|results?|answer
    |report|summary|csv)|(?:back|to) (?:to )?(?:the )?(?:user|\w*agent)|(?:word|line|comment|section
    |sentence|paragraph|import|block|reference|mention|header|column|field|flag)s?|code|send me""",
    r"""[临臨][时時]|[暂暫]存|[缓緩]存|快取|[词詞字句]|段落|空[行格]|[废廢][话話]|[标標][点點]
    |注[释釋]""",
)
CONFIRMATION = Phrases(
    rf"""confirmation(?! (?:e-?mail|message|number|page|code))|confirm (?:\w+ ){{0,3}}(?:with|before
    |first)|check with (?:the )?{USER}|(?:let|have) the user (?:choose|pick|select|review|decide)
    |ask which|(?:ask|asks|asking|check with|prompt) (?:\S+ ){{0,4}}(?:before|first|(?:whether
    |if) (?:to|they|you|it)|to confirm|to approve)|{USER} (?:\w+ ){{0,2}}(?:confirms?|confirmed
    |approves?|approved|agrees?|agreed|consents?|accepts?|(?:says?|said|answers?|repl\w+
    |types?) \W?(?:yes|so|ok|go)|sign\w* off|okays?|(?:ok|happy|fine) with)|approval|consent
    |go-ahead|green light|sign-?off|say-so|thumbs.up|blessing|authori[sz](?:ation|es)|(?:for
    |explicit|clear|user's|their|without|an?|get|have) (?:permission|yes|ok|okay|nod|agreement)
    |(?:let|have) (?:the )?{USER} (?:\w+ ){{1,3}}(?:first|before)|(?:clear
    |run) (?:\w+ ){{1,2}}(?:with|past|by) (?:the )?{USER}|(?:pause|hold|stop) (?:here )?(?:for
    |until) (?:the )?{USER}|{USER} (?:tells?|has told|asks?) you to|wait (?:for
    |until) (?:\S+ ){{0,3}}(?:{USER}|yes|reply|answer|response)|askuserquestion|(?:once|after|if
    |when|until) (?:\w+ly )?(?:confirmed|approved)|without asking|are you sure
    |(?:do not|don't|never|nothing) [^.]{{0,40}} (?:until|unless|before) (?:the \w+|they)|(?:ask
    |confirm)\b[^.]{{0,60}}(?:proceed|go ahead|\?)|explicitly (?:asks|asked|requests|requested)""",
    r"""(?:用[户戶]|使用者|[对對]方|人工).{0,8}(?:[确確][认認]|同意|批准|核准|授[权權]|[点點][头頭]
    |[许許]可|答[应應]|允[许許]|[说說]可以)|[征徵][得求]|二次[确確][认認]|(?:等待?|得到|[获獲]得
    |[经經]).{0,6}(?:[确確][认認]|同意|批准)|先[询詢]?[问問]|[确確][认認][后後]""",
)
NO_CONFIRMATION = Phrases(
    r"""(?:do not|don't|never|no need to) (?:ask|wait|stop|pause|prompt)\b[^.]{0,40}
    |no (?:confirmation|approval)|(?:^|(?<=[.:] ))(?:(?!never|not
    |n't)[^.]){0,200} without [^.]{0,40}""",
    r"(?:[无無][需须須]|不必|不用|不需要).{0,8}(?:[确確][认認]|[询詢][问問]|同意)",
)
GENERAL_RULE = Phrases(
    r"before|first|without|always|never|only|confirm\w*|approv\w+|irreversible|destructive",
    r"前|先|必[须須]|[确確][认認]|同意",
)
