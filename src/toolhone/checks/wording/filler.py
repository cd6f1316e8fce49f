"""Tell text that says something from text that would fit any tool."""

import re
from functools import cache

from toolhone.checks.wording.phrases import word_set
from toolhone.core.words import has_cjk, words

_LONGEST = 200  # characters; longer text is taken to say something
_ENGLISH = word_set("""
    a an the this that these those it its is are be can will may of to for with and or in on by from
    as at you your we our some any all various different several certain given provided specified
    when if whenever needed need needs necessary appropriate required optional use used uses using
    do does doing perform performs handle handles handling process processes processing manage
    manages run runs execute executes call calls work works deal deals help helps make makes take
    takes return returns get gets provide provides allow allows let lets pass set sets operate
    operates stuff thing things something anything everything data info information input inputs
    output outputs result results value values operation operations action actions task tasks job
    request requests logic functionality feature features tool tools function method helper utility
    handler wrapper endpoint api general generic purpose main misc miscellaneous internal related
    relevant common basic simple useful helpful handy powerful versatile flexible great best very
    advanced comprehensive many kinds kind ways multiple what has have etc more other accordingly
    todo tbd fixme xxx wip placeholder description describe here goes go add no none null undefined
    n na test lorem ipsum dolor sit amet coming soon see docs documentation write fill later me
    system so magic happens whatever nice good cool
    update updates record records item items matters needful
    string parameter param argument arg option options flag object please always important
""")
_CHINESE = (
    "[处處]理|[数數][据據]|[资資][料讯訊]|信息|[内內]容|工具|功能|函[数數式]|方法|接口|介面|操作|[执執]行|"
    "[进進]行|相[关關应應]|一些|各[种種类類]|[东東]西|事情|事[务務]|任[务務]|通用|[辅輔]助|用[于於来來]|使用|"
    "需要|必要|[调調]用|[请請]求|返回|回[传傳]|[结結]果|[输輸][入出]|[参參][数數]|描述|[说說]明|待[补補]充|"
    "待定|[暂暫][无無]|[测測][试試]|[强強]大|[实實有]用|管理|完成|提供|可以|[业業][务務]|[逻邏][辑輯]|[获獲]取|"
    "一切|搞定|好用|各[类類]|[问問][题題]|系[统統]|所有|任何|"
    "一[个個]|[这這][个個是]?|更新|修改|[查][询詢]|[记記纪紀][录錄]|事[项項]|工作|某些|有[关關]|非常|[该該此本的了和与與或做值时時很对對来來]"
)


def says_nothing(text: str, given: str = "") -> bool:
    """Whether `text` has only words that fit anything, and those of the name that is `given`."""
    # Past the start, where it is a placeholder, a to-do is a thing.
    if len(text) > _LONGEST or "to-do" in text.lower() or " todo" in text.lower():
        return False
    known = words(given[:_LONGEST])
    for word in words(text):
        if word in _ENGLISH or word in known:
            continue
        if not has_cjk(word) or _chinese().sub("", word):
            return False
    return True


@cache
def _chinese() -> re.Pattern[str]:
    return re.compile(_CHINESE)
