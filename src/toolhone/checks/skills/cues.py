"""The wording by which a skill's procedure is read, in English and in Chinese."""

import re

from toolhone.checks.skills.openings import FEW, USER, ZH_FEW, Opening
from toolhone.checks.wording.phrases import Phrases

_NUMBER = r"(?:\d{1,6}|one|two|three|four|five|six|seven|eight|nine|ten|twenty|a few|n)"
_ZH_NUMBER = r"""(?<![再每下上另第])(?!(?<![只试試])一[遍次]
|一[轮輪][又一地])[\d一二两兩三四五六七八九十]{1,4} ?"""

# Sections, by their headings

ASIDE = Phrases(
    r"""examples?|samples?|anti-?patterns?|pitfalls?|mistakes?|red flags?|best practices?|don'?ts?
    |concepts?|glossary|when (?:not )?to use|principles|patterns?|templates?|tips|checklist$
    |what not to|never|related|resources""",
    r"示例|[范範]例|例子|反模式|[误誤][区區]|最佳[实實][践踐]|概念|[术術][语語]",
)
STEP_HEADING = re.compile(r"\W*(?:(?:step|phase|stage) \d|步[骤驟]|第.{1,2}步|[阶階]段)", re.I)
PROCEDURE_HEADING = Phrases(
    r"^(?:\w{1,20} )?(?:workflow|process|procedure|instructions|steps|loop)$|what to do",
    r"流程|步[骤驟]",
)
EDGE_HEADING = Phrases(
    r"""edge cases?|troubleshooting|error handling|failures?|fallbacks?|special cases?|gotchas
    |common (?:issues|problems)|known issues|if .{1,60}|when .{1,40} (?:fails?|goes wrong|stuck)""",
    r"[边邊]界|[异異]常|故障|[错錯][误誤][处處]理|失[败敗]|特殊情[况況]|常[见見][问問][题題]",
)
BACKGROUND_HEADING = Phrases(
    r"""^(?:\w{1,20} )?(?:background|history|introduction|motivation|rationale|origins?|theory)$
    |^about|^what (?:is|are) |^why .{0,40}(?:matters?|exists?|important)|^(?:a brief )?history""",
    r"背景|[历歷]史|[简簡]介|由[来來]|起源|什[么麼]是",
)

# Triggers

TRIGGER = Phrases(
    r"""when|whenever|trigger(?:s|ed)?(?::| on| by| for| with| if| includ\w+| phrases?| words?)
    |(?:use[ds]?|apply|invoked?|activate[ds]?|load|run|reach for|consult|read|call)(?: this| it| me
    | the)?(?: skill| guide)?(?: \w+ly| only| first)?[ ](?:for|to|if|on|before|after|during|while
    |once|any ?time|every time|in case|as soon as|at|as)|if (?:the |a |an )?(?:user|you|someone
    |asked|task|request)|any ?time|every time|each time|(?:users?|someone|people|anyone
    |who) (?:\w+ ){0,2}?(?:asks?|wants?|needs?|says?|mentions?|requests?|shares?|pastes?|uploads?
    |gives?|provides?|has|have)|(?:asked|asking) (?:to|for|about)|(?:requests?|questions?|tasks?
    |queries|prompts?) (?:like|such as|about|involving|to|for|that|on)|(?:useful|ideal|best|good
    |suitable|intended|meant|perfect|helpful|designed|right) (?:for|if|in)|applies (?:to|if)
    |(?:before|after|while|during|upon) \w+ing|(?:^|(?<=[.;:] ))(?:for|if|before|after|during|once)
    |in response to|use cases?|keywords?|(?:situations?|cases?|scenarios?) (?:where|like|such as
    |in which|that)|used in|(?:pick|choose|select) (?:this|it) (?:for|if)|(?:should
    |must) be used""",
    r"""[当當].{1,80}[时時]|[时時](?:候|使用|[调調]用|[启啟]用|[，,。])|用[于於]|[适適][用合]
    |触发|觸發|如果|若|[场場]景|[用使][户戶用]者?.{0,8}(?:要|需|想|[问問]|提|[请請]求|[说說])
    |[前后後]使用""",
)
EMPTY_TRIGGER = Phrases(
    r"""(?:use (?:this |it )?(?:skill )?)?(?:when(?:ever)?|if|as) (?:it is |it's |you )?
    (?:needed|necessary|appropriate|relevant|required|useful|applicable|need (?:it|to|help))
    (?=[.!]|$)|for (?:a )?(?:various|many|all|any|general|different|other|variety of|related)
    [ ](?:\w+ )?(?:tasks?|things|purposes|needs|uses|work)(?=[.!]|$)""",
    r"(?:在|[当當])?(?:需要|必要|合[适適])的?[时時]候?使用",
)
TRIGGER_HEADING = Phrases(
    r"when to (?:use|apply|invoke)|triggers?|use (?:this skill )?when",
    r"何[时時]使用|触发|觸發|[适適]用[场場]景",
)

# Loops and their ends

# Not `keep formatting minimal`, where the word is a noun.
_REWORK = r"""(?:(?:generat|produc|try|add|ask|propos|iterat|refin|revis|improv|polish|check|poll|go
|search|retry|tweak|adjust|loop|repeat|rewrit|optimi[sz]|monitor|cycl)ing|(?!using|reading|\w*thing)
\w{2,20}ing(?= (?:it|them|the|this|new|more|for|on|every|again|forever|indefinitely)\b|\n\n))"""
_UNTIL = r"(?:un)?till?(?! (?:\S+ ){0,4}(?:perfect|flawless|end of time))"
_ROUNDS = r"(?:times?|rounds?|attempts?|tries|retries|passes|iterations?|cycles?|revisions?|loops)"
_WHEN = r"(?:when|once|if|after|as soon as|the moment)"
_ENDS = r"""(?:stop|finish(?:ed)?|done|ends?|quit|exit|break|deliver|ship|hand (?:it |them )?over
|move on|wrap up|call it|finali[sz]e|leave the loop|that's it|accept it)"""
_CONTENT = rf"""{USER} (?:\w+ ){{0,2}}(?:happy|satisfied|content|approves?|accepts?|signs? off
|likes? it|(?:says?|tells? you) (?:\S+ ){{0,3}}\W?(?:fine|good|ok|okay|stop|enough|done|so))"""
LOOP = Opening(
    rf"""repeat(?=\n| (?:steps?|this|these|that|it|from|until|for|as|indefinitely|forever|again
    |endlessly|continu\w+|with|while|up to|at most|every|the (?:\w+ )?(?:process|cycle|loop|steps?
    |above|review|check|search|procedure|sequence|critique|revision|analysis|evaluation|test)))
    |(?:(?:go|loop|jump|circle|head|move) back|return|restart) (?:to|from|at) (?:step|phase|stage
    |(?:the )?(?:(?:start|top|beginning|first)(?! of (?:the|a|each) (?!l[io]|pro|cyc))|\w+ step)
    |\w+ing(?=\n)|\d)|back to step|go to (?:step )?[12](?=\.?\n)|loop(?=\n\n| (?:back|until|forever
    |indefinitely|(?:over|through) (?:these|steps|the following)))|(?:start
    |begin) (?:\w+ ){{0,2}}(?:again|over|anew)|(?:start|begin) (?:the next|a new
    |another)(?:[ ](?:round|cycle|pass|iteration)|(?=\.?\n))|work in (?:cycles|rounds|a loop)
    |[^\n]{{0,60}} for another (?:round|pass)|\w+ {FEW}(?:the same way|likewise)\n+so on|(?:keep
    |continue|carry on|go on)(?: on)? (?:{_REWORK}|like th\w+|in this way|in a loop|at it|forever
    |to (?:refine|improve|iterate|revise|polish|poll|search|optimi[sz]e|monitor)|indefinitely
    |(?:this|the) (?:loop|cycle|process))|iterate(?=\n| (?:on|until|again|with))|do (?:this|it|that
    |another \w+|the whole \w+|steps \S+(?: \S+ \d+)?) (?:all )?(?:over )?again|redo (?:steps|from)
    |(?:continuously|continually|repeatedly|iteratively|endlessly) (?:refine|improve|revise|run
    |check|poll|call|monitor|rewrite|test|ask|search|generate|adjust)|poll {FEW}(?:every|until|again
    |status|job|endpoint)|over\nover|again\nagain|rinse\nrepeat|(?:make|do|take|start
    |run) another (?:pass|round|cycle|iteration)|go a?round again|(?:refine|revise|improve|run|check
    |call|try|regenerate|rewrite|polish|tweak|do|work|poll|search|review|monitor
    |watch) {FEW}(?:repeatedly|continuously|continually|in a loop|over\nover|again\nagain
    |round after round|indefinitely|forever|endlessly)
    |(?:re-?)?check {FEW}every (?:\w+ )?(?:seconds?|minutes?)|alternate between \w+ing
    |cycle (?:through these|back|between)|never stop \w+ing""",
    r"""[^\n不勿别別免]{0,8}?(?:重[复複覆](?:\n|[执執进進]行|以上|上述|上面|前|[这這此]|第|步[骤驟]
    |直)|(?:回到|返回|跳回)(?:第|步[骤驟]|[开開][头頭])|(?:反[复複覆復]|不[断斷停]|持[续續]|一直
    |循[环環]|一遍[又一]*遍)地?(?:修?改|[优優]化|[调調][整用]|[检檢]查|重?[尝嘗]?[试試写寫]
    |[执執进進]行|迭代|生成|[轮輪查][询詢]|打磨|搜索|[润潤]色|完善|下去)|[继繼][续續](?:迭代
    |[优優]化|修改|重[试試]|下一[轮輪])|如此(?:循[环環]|反[复覆復]|往[复復])|周而[复復]始
    |一[轮輪]又?一[轮輪]|[从從](?:头|頭|第.步)再?(?:[来來]|重新)|再[来來]一[轮輪]|每隔.{1,8}(?:查
    |[轮輪][询詢]))""",
)
RETRY = Opening(
    rf"""retry(?=\n| (?:it|the (?:call|request|command|upload|step)|until|once|twice|up to|after))
    |try(?: it)? again|(?:run|call|send|submit|check|poll|ask|search) {FEW}again|re-?run(?=\n| (?:it
    |the|until))""",
    r"(?:就|[则則])?(?:重[试試]|再[试試])",
)
END = Phrases(
    rf"""{_UNTIL}|at most|no more than|up to {_NUMBER}|max(?:imum)?
    |{_NUMBER} (?:more |\w+ed )?{_ROUNDS}|(?:for|after|within) {_NUMBER} (?:minutes|hours?)
    |(?<!at )once(?! more)|twice|stop(?:s|ping)?|give up|limit|cap|budget|time-?out|deadline|(?:for
    |across|with) (?:each(?! new)|every|all|the (?:next|other|rest|remaining))|through the (?:list
    |rest|\w+s)|as long as(?! it takes)|while|as the user|otherwise|escalate|approves?|satisfied
    |exit""",
    rf"""直[到至]|[为為][止限]|最多|至多|不超[过過]|上限|{_ZH_NUMBER}[次轮輪遍]|停止|[结結]束
    |否[则則]|每[个個]|每一[^轮輪次遍]|[满滿]意""",
)
STOP = Phrases(
    rf"""{_ENDS} (?:\w+ing |it |only )?{_WHEN}|stop (?:at|and (?:ask|tell|report))|when to stop
    |{_WHEN} [^.]{{1,80}}(?:,|then|and) (?:you(?: are|'re| can| may) |it is |the \w+ is )?{_ENDS}
    |(?:stop(?:ping)?|exit|completion|success|acceptance|termination) (?:criteri\w+|conditions?
    |rules?)|definition of done|(?:complete|over) (?:only )?(?:when|once|after)|done means
    |(?:at most|no more than|more than|exceed|beyond|up to|maximum(?: of)?|max|after|to|at|of
    |have)[ ]{_NUMBER} (?:\w+ )?{_ROUNDS}|{_NUMBER} {_ROUNDS} (?:are|is|at|max\w*|only|in|will)
    |(?:is|are) (?:enough|plenty|sufficient)|limit (?:\w+ )?to {_NUMBER}|after the \w+(?:nd|rd
    |th) (?:round|pass|attempt|try)|give up|good enough|retry once|{_WHEN} (?:the )?{_CONTENT}
    |(?:budget|time|quota) (?:runs out|is (?:spent|used|up|exhausted))|(?:spend|take) (?:at most
    |no more than)|(?:repeat|iterate|continue|loop|keep \w+|re-?run
    |retry)\b[^.]{{0,60}} {_UNTIL}""",
    rf"""直[到至]|[为為][止限]|(?:最多|至多|不超[过過]).{{0,6}}{_ZH_NUMBER}[次轮輪遍分]
    |[时時即就则則后後便](?:可以?)?(?:停|[结結]束|交付|定稿|收工|退出)|(?:停止|[终終]止|完成|退出
    |[结結]束)(?:[条條]件|[标標][准準])""",
)
NEARBY_END = Phrases(
    rf"""{_UNTIL}|stop|done|finish(?:ed)?|exit|give up|at most|no more than|for (?:each|every)
    |(?:if|when|once) [^.]{{0,60}}(?:pass(?:es)?|approves?|accepts?|satisfied|happy|clean
    |succeeds?)""",
    r"直[到至]|停止|[结結]束|完成|最多|每[个個一]|通[过過]|[满滿]意",
)
RECOVERY = Phrases(
    r"(?:if|when|should) [^.]{0,30}(?:call|tool|request|command|server) (?:fail|error|time)s?.*",
    r"(?:[调調]用|工具|[请請]求|命令)(?:失[败敗]|出[错錯]).*",
)
NEVER_STOP = Phrases(r"(?:never|do not|don't) (?:ever )?(?:stop|give up)", r"不要停止?|永不停止")

# Decisions and edge cases

BRANCH = Opening(
    r"""if|unless|otherwise|else|in case|depending on|when(?! to )|whenever|should (?:the|it|a)
    |choose|decide|pick|prefer|either|for (?:a|an|small|large|simple)|on (?:failure|error
    |success)""",
    r"如果|若|假如|否[则則]|除非|[当當]|根[据據]|[选選][择擇]",
)
CONDITION = Phrases(
    r"if|unless|when|whenever|on (?:failure|error)|in case|should (?:it|the)|fails?|errors?",
    r"如果|若|假如|[时時]|失[败敗]",
)
FAILURE = Phrases(
    r"""fail\w{0,4}|errors?|troubleshoot\w*|fall(?:s|ing)? ?back|unavailable|time[sd]? ?out|retry
    |edge cases?|exceptions?|non-?zero|exit (?:code|status)|go(?:es)? wrong|not found|crash\w*
    |no (?:results?|rows|hits|match\w*|data|answer)|empty (?:results?|list|response)|comes? (?:back
    |up) empty|(?:if|when|should|in case) [^.]{0,80}?(?:not|no|none|nothing|\w+n't|cannot|missing
    |empty|invalid|reject\w*|refus\w*|denied|unreachable|down|breaks?|broken|hangs?|absent|problems?
    |blocked|blank|zero|unable|offline|wrong|stalls?|limit\w*|[45]\d\d)|otherwise|common (?:issues
    |problems)|known issues|gotchas|pitfalls""",
    r"""失[败敗]|[错錯][误誤]|[报報出][错錯]|[异異]常|超[时時]|逾[时時]|不可用|找不到|[为為]空
    |[无無]法|否[则則]|故障|不[开開了到通上]|不成功|[没沒]有?(?:[结結]果|[数數][据據]|找到|返回)
    |重[试試]|出[问問][题題]""",
)
VAGUE_FEEDBACK = Phrases(
    r"""vague\w*|unclear|ambiguous|not (?:specific|clear|sure)|unspecific|non-?specific|clarif\w+
    |(?:ask|probe|find out) (?:\w+ ){0,3}(?:what(?! they think| to change)|which|why
    |for (?:an example|specifics|details))|can(?:not|'t) (?:say|articulate|explain)
    |empty feedback""",
    r"模糊|含糊|不明[确確]|不具[体體]|不清楚|[笼籠][统統]|追[问問]|澄清",
)
FEEDBACK_SIGNS = ("feedback", "comments", "reaction", "critique", "what they", "what to change")
_FEEDBACK = r"(?:feedback|comments|reactions?|critique)"
TAKES_FEEDBACK = Phrases(
    rf"""(?:ask|wait) (?:the user |them )?for (?:their |the user's )?{_FEEDBACK}|(?:their|{USER}'s
    |user|(?:on|to|per) the) {_FEEDBACK}|{USER} (?:gives?|has) {_FEEDBACK}|feedback from the {USER}
    |(?:ask|hear|see) (?:the user |them )?what (?:they|to) (?:think|(?:would |want to )?change)""",
    r"(?:用[户戶]|使用者|[对對]方)的?(?:修改)?(?:反[馈饋]|回[馈饋]|意[见見])",
)
REVISE = Opening(
    r"""revise|refine|rework|rewrite|redraft|edit|tweak|adjust|update|improve|incorporate|apply
    |address|make (?:the )?changes""",
    rf"{ZH_FEW}(?:修改|[调調]整|改[进進]|[优優]化)",
)
_AGENT = r"""(?:sub-?agents?|sub agents?|(?:worker|research|reviewer|helper|parallel|child) agents?
|an agent for)"""
DELEGATE = Opening(
    rf"""(?:spawn|dispatch|launch|delegate|start|send|ask|use|have|hand|give|assign|create|run
    |fan out|split|farm out|pass|task) {FEW}{FEW}{_AGENT}
    |(?:an?|each|one|the) (?:\w+ )?{_AGENT} (?:\w+s|will|should)""",
    rf"""{ZH_FEW}(?:派|[启啟][动動]|[调調]用|交[给給]|[让讓]|委[托託]){ZH_FEW}子(?:代理
    |智能[体體]| ?agent)""",
)
EMPTY_ANSWER = Phrases(
    r"""empty|nothing|no (?:results?|answer|output|findings|response|reply|report)|blank|blocked
    |(?:agents?|it|one|they) (?:\w+ )?(?:fails?|times? out|crash\w*|stalls?)|incomplete|silent""",
    r"[为為]空|空[的结結白]|[没沒][有]?(?:[结結]果|返回|回[复覆])|[无無][结結]果|失[败敗]",
)

# Tools

CALL = Opening(
    rf"""(?:call(?! it )|run|invoke|execute) {FEW}(?:`[^`\n]+`|tool|script|api|endpoint|[a-z]+_\w+)
    |(?:use|using|query) {FEW}(?:`[a-z0-9]+_\w+(?:\(\))?` (?:to|tool)|(?:`[^`\n]+`|\w+) tool to)
    |\w+ {FEW}(?:with|using|via|by (?:calling|running)) (?:the )?`(?:[a-z]+_\w+
    |[^`\n]*scripts/[^`\n]+)`|(?!write|build|create|test|design)\w+ {FEW}(?:with|using|via
    |through) the \w+ (?:tool|api)|(?:query|hit|request|fetch|get|pull|look up
    |post) {FEW}{FEW}(?:api|endpoint)(?=\n| (?:for|to|with))|\w+ {FEW}(?:with|using|via) `(?:curl
    |aws|gh|git|npm|python3?|kubectl|docker|psql) [^`\n]+`|use `[a-z]+` to (?:get|fetch|find|look
    |search|retrieve)|(?:hand|feed|send|give) {FEW}to `[a-z]+_\w+`|pass {FEW}to `[a-z]+_\w+`
    |use `[a-z0-9]+_\w+` (?:for|on|with) (?:the|each)""",
    rf"""{ZH_FEW}(?:(?:[调調]用|呼叫|[运運执執]行)[^\n]{{0,8}}(?:`|工具|[脚腳]本|接口|[a-z]+_)
    |(?:用|通[过過]) ?`?[a-z]+_\w+`? ?[^\n或和` a-z_])""",
)
GOAL = Opening(
    rf"""(?:your|the) (?:\w+ )?(?:goal|job|task|mission|objective|aim|purpose) is|goal(?=\n)
    |objective(?=\n)|do (?:whatever|what it takes|your best)|whatever it takes|figure (?:it )?out
    |(?:use|{FEW}using) (?:any|whatever|all|the|your) (?:\w+ )?tools|work towards?|achieve
    |by any means|help the user (?:get|find|\w+ the best)|get {FEW}to (?:pass|work)
    |(?:increase|reduce|grow|maximi[sz]e|minimi[sz]e|raise) the|find out everything
    |you are an? (?:\w+ ){{0,3}}agent|make {FEW}(?:better|as \w+ as)""",
    r"""你的(?:目[标標]|任[务務])是|目[标標](?:是|\n)|想[办辦]法|[尽盡]一切
    |[自][行由](?:[发發][挥揮])""",
)
GOAL_HEADING = Phrases(r"^(?:your )?(?:goal|objective|mission|task)$", r"^(?:目[标標]|任[务務])$")
FREE_HAND = Phrases(
    r"do whatever|whatever it takes|you (?:have|can use|may use)|tools|run `[^`]+`",
    r"工具|[尽盡]一切|可以?使?用",
)

# Criteria that only the author can apply

TACIT_SIGNS = (
    *("feel", " look", " seem", " sound", " reads ", "vibe", " pops", " sings", " clicks", " gut"),
    *("instinct", "intuition", "taste", "your e", "good e", "by ear", "know it when", " happy"),
    *("satisfied", "certain something", "je ne sais", "wow factor", "spark joy", "should read"),
)
TACIT = Opening(
    r"""(?:until|when|once|if|make sure|ensure|check|verify|stop|pick|choose|use|keep|go with
    |adjust|(?:it|the \w+) (?:should|must)) (?:[^ \n]{1,30} ){0,6}?(?:(?:feels?|looks?|seems?
    |sounds?|reads?) (?:just |about )?(?:right|good|nice|natural|best|polished|professional
    |great|done|ready|balanced|better)(?=\n| to you| enough)|has the right (?:feel|vibe)
    |(?:really )?(?:pops|sings|clicks)(?=\n)|you(?:'re| are) (?:happy|satisfied))|(?:trust
    |follow|go with|use|rely on) (?:your|good) (?:gut|instincts?|intuition|taste|eye|ear)
    |go by (?:feel|ear|instinct)|you(?:'ll| will) know it when
    |(?:[^ \n]{1,30} ){0,8}?(?:(?:what(?:ever)?|that|it|as) (?:just )?feels? (?:right|appropriate
    |natural|best)|(?:so|until|sure) (?:that )?(?:it|they) feels? \w+|certain something|je ne sais
    |right vibe|wow factor|spark joy)""",
    r"""[^\n]{0,20}(?:感[觉覺](?:[对對]了?|合[适適]|不[错錯]|差不多|到位)|看(?:起[来來]|着
    |著)(?:不[错錯]|舒服|[顺順]眼)|[凭憑](?:感[觉覺]|直[觉覺]))""",
)
