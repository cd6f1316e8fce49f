"""What a parameter's name says it holds, and the words that would complete its description."""

from toolhone.checks.wording.phrases import Phrases, word_set

MEANINGLESS = word_set("""
    data info input inputs arg args argument arguments param params parameter parameters opt opts
    option options flag flags val vals value obj object payload thing things stuff item var tmp temp
    foo bar baz misc extra extras other str string num int bool field config cfg
""")
# Letters that mean something in company: a point, a colour, the operands of a sum.
LETTER_SETS = tuple(map(word_set, ("x y", "x y z", "x y w h", "r g b", "r g b a", "a b", "a b c")))
USUAL_LETTERS = word_set("q n k x y z")
USUAL_PAIRS = word_set("id ip to cc db tz os by on at in up no ok op")
KEYS = word_set("key name field selector property attribute cell variable setting column")
# Things that go by an id, a name and often an address too.
ENTITIES = word_set("""
    user customer account member owner assignee employee client contact patient student recipient
    project team group organization org workspace channel product invoice ticket task vendor
    supplier person guest tenant agent device record document board calendar merchant reader teacher
    driver manager booking reservation subscription playlist warehouse store
""")
CHOICES = word_set("""
    type mode status state kind operation action method priority severity format direction order
    sort ordering alignment visibility role unit units level theme variant position frequency
    strategy policy tier quality scheme style size category color colour plan period interval
""")
# Where these have no values given, the model cannot know any.
CLOSED_CHOICES = word_set("type mode status kind operation action priority severity strategy")
STANDARD_CHOICES = word_set("mime content media file")  # as in `mime_type`
DEFINES = ("must be", "can be", "may be", "should be", "is ", ":", "(", "可", "只", "必", "取值")
# Said at the start of a description, these make any list that follows one of keys or of forms.
HOLDS_MORE = Phrases(r"json (?:string|object|array)|id of")
FREE_TEXT = word_set("""
    id ids identifier name names path url uri query q text content body message description title
    prompt ref sha owner key expression command selector code address date label note comment
    pattern keyword keywords location file directory repo branch target source email port host
    uuid paths html
""")

QUANTITIES = word_set("""
    timeout duration delay interval ttl wait expiry lifetime retention radius distance weight mass
    speed altitude elevation amount price cost fee dose dosage pressure volume temperature
""")
DIMENSIONS = word_set("width height length size")
_TIME = word_set("""
    ms msec millis millisecond milliseconds microseconds nanoseconds sec secs second seconds mins
    minute minutes hr hrs hour hours day days week weeks month months year years nights frames
""")
_LENGTH = word_set("""
    km cm mm meter meters metre metres kilometer kilometers kilometre kilometres centimeters
    centimetres millimeters millimetres mile miles ft feet inch inches yards px pixel pixels pt
    points emu bp byte bytes kb mb gb kib mib gib chars characters tokens words lines
""")
_MONEY = word_set("""
    cent cents pence dollar dollars euro euros pounds yen yuan usd eur gbp jpy cny rmb chf cad aud
    inr wei gwei eth btc sats lamports shares credits
""")
_OTHER = word_set("""
    kg mg gram grams kilogram kilograms milligrams tonnes tons lb lbs oz ounces ml liter liters
    litre litres milliliters millilitres gallons celsius fahrenheit kelvin degree degrees mph kph
    kmh knots rpm psi kpa hpa db percent percentage
""")
UNITS = (
    _TIME | _LENGTH | _MONEY | _OTHER | word_set("s m h g l c f ns mi bar pa unit units currency")
)
# Which units, said anywhere in a tool's description, answer for which names.
UNITS_OF = (
    (word_set("timeout duration delay interval ttl wait expiry lifetime retention"), _TIME),
    (word_set("radius distance altitude elevation width height length depth size"), _LENGTH),
    (QUANTITIES, _MONEY | _OTHER),
)
UNIT_FIELDS = word_set("unit units uom")
COUNTED = word_set(
    "count number page batch sample results items rows ratio fraction factor multiplier"
)
MAYBE_UNITLESS = word_set("temperature weight speed volume distance radius")
A_SCALE = Phrases(r"\d ?(?:-|to|and) ?\d{1,3}|\d\.\d", r"\d ?[到至~-] ?\d")
SUMS = word_set("amount price cost fee")
ANY_UNIT_VERBS = word_set("compute convert")
IN_UNITS = Phrases(
    r"in [a-z]{2,20}s|measured in|per [a-z]{2,20}",
    "[秒天日周週月年米里克斤吨噸升度元磅寸尺%]|分[钟鐘]|小[时時]|像素|字[节節符元]|[单單]位|百分|"
    "[数數]量|[为為]分|[（(]分|[个個条條]",
)
# A model's sampling temperature, and the weight of a term, have no unit.
NO_UNIT = word_set("""
    sampling randomness creativity model llm generation relative score ranking font edge importance
    probability playback speech voice audio sound levenshtein edit cosine similarity blur trust vote
    circle border corner prompt messages tokens tree recursion font
""")

DATES = word_set("date datetime timestamp time deadline birthday birthdate dob since until due")
DATE_NAMES = word_set("fromdate todate startdate enddate checkin checkout when")
NOT_DATES = word_set("zone format range frame period unit field type filter column wait")
FORMAT_WORDS = word_set("""
    iso rfc yyyy yyyymmdd yy dd hh mm unix epoch format formats formatted natural relative seconds
    milliseconds ms cron yesterday today tomorrow ago
""")

DATE_FORMAT = Phrases(
    r"iso|iso-?8601|rfc ?\d{3,4}|yyyy\w{0,4}|hh:mm|unix|epoch|\d{4}-\d\d|natural language",
    "yyyy|格式",
)

AN_ID = Phrases(r"id|ids|identifier|uuid", "[编編][号號]|[标標][识識]|[识識][别別][码碼]")
A_NAME = Phrases(r"names?|username|login|e-?mail|slug|handle|title", "名[称稱字]|[邮郵][箱件]")
SOME_LIST = Phrases(r"\w{1,30}['\"`]?,? or|like|such as|one of|e\.g", "[、或]")

OPEN_MAPS = word_set("""
    headers header env environment variables vars metadata labels tags annotations cookies schema
    mapping map inputs context meta dependencies overrides patch
""")
QUERY_PARTS = word_set("query filter pipeline where update")  # a database's own language
SHAPE = Phrases(
    r"keys|key[-/ ]value|mapping|maps?|arbitrary|any json|as returned|same (?:\w{1,20} )?as|"
    r"custom|overrides?|fields and values",
    "[键鍵]|字段|[栏欄]位|任意",
)

PAGE_SIZES = word_set("limit maxresults numresults maxitems pagesize perpage topk topn")
SCALES = word_set("rating stars priority severity confidence threshold")
A_BOUND = Phrases(
    r"\d ?(?:-|–|to|and|\.\.) ?\d{1,9}|"
    r"(?:max|maximum|most|up to|capped at|out of)\W{1,3}(?:\w{1,9} )?\d{1,9}|"
    r"\d ?(?:=|is|for)",
    r"\d ?[到至~-] ?\d|(?:最[多大高]|上限|不超[过過])\D{0,4}\d",
)
