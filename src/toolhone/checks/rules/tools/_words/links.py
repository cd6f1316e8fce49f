"""Words that mark an identifier in a description as the name of a tool or of a parameter."""

from toolhone.checks.wording.phrases import Phrases, word_set

# Each is the word just before or just after the identifier.
BEFORE_TOOL = word_set("""
    use using call calling invoke run try see prefer via with from by over of after before then
    through to unlike than also what that
""")
BEFORE_TOOL_SURELY = word_set("call calling invoke invoking tool")
AFTER_TOOL = word_set("tool tools")
AFTER_TOOL_OFTEN = word_set("first instead")
BEFORE_TOOL_CHINESE = tuple(
    word_set("用 呼叫 通过 通過 透过 透過 参见 參見 参考 參考 来自 來自 从 從 由")
)
AFTER_TOOL_CHINESE = ("工具", "接口")
# The identifier is something else: a value, a field of the reply, or part of another system.
NOT_A_TOOL = word_set("""
    parameter parameters param argument arguments field fields option flag property key value mode
    method action operation scope permission column table event status type header setting variable
    attribute error code helper library module command api endpoint role format filter timestamp
""")

BEFORE_VALUE = Phrases(
    r"(?:one of|(?:order|sort|group|filter)\w{0,2} by|fail\w{0,3} with|(?:set|"
    r"defaults?)(?: \S{1,30})? to)$"
)
ENDS_A_VALUE = word_set(
    "id ids at time date timestamp count type only failed error found url token key size"
)

NAMES_PARAMETER = word_set("parameter param argument arg")
DENIES = word_set("no")  # "there is no `offset` parameter", or no such tool
BELONGS_ELSEWHERE = Phrases(r"^(?:\w{1,12} )?(?:from|on the|in the (?:code|response|result))")
PAST = word_set("was were been")
AFTER_VALUE = word_set("as from in into")
DESCRIBES_PARAMETER = word_set(
    "same other first second last optional required right correct following"
)
PASSES = word_set("pass set specify provide supply omit")
PARAMETER_CHINESE = ("参数", "參數")
FOR_OTHERS_CHINESE = tuple(word_set("准备 準備 作为 作為 获取 獲取 取得 返回 的"))
ARGUMENT_HEADINGS = word_set("args: arguments: parameters: params: 参数： 参数: 參數： 參數:")
ENDS_A_TOOL = word_set("lookup get create update delete read write send fetch find")
