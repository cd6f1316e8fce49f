import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone.core.rule import load_rules, rule_ids
from toolhone.kits.deck.project import RULES
from toolhone.kits.root import Root
from toolhone.kits.svg.page import Dimensions, SvgPage

CANVAS = Dimensions(1280, 720)
TOP = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
TOP += 'viewBox="0 0 1280 720">'
WHOLE = (TOP[:20], "<?xml", "<!DOCTYPE")
CARD = '<rect x="100" y="100" width="300" height="100"/>'
LONG = "The harvest in the hill gardens came early"
CLIPPED = '<clipPath id="c"><rect width="1280" height="720"/></clipPath>'
CLIPPED += '<g clip-path="url(#c)">{}</g>'  # as Figma wraps a whole frame

FAULTS = [
    ("malformed-xml", "<g>"),
    ("malformed-xml", '<text x="9" y="99">R&D</text>'),
    ("malformed-xml", '<text x="9" y="99">a&nbsp;b</text>'),
    ("malformed-xml", f'<!DOCTYPE svg [<!ENTITY a "b">]>{TOP}</svg>'),
    ("malformed-xml", '<?xml version="1.0"?><svg viewBox="0 0 1280 720"/>'),
    ("wrong-viewbox", TOP.replace("1280", "1024") + "</svg>"),
    ("wrong-viewbox", TOP.replace("viewBox", "viewbox") + "</svg>"),
    ("wrong-viewbox", TOP.replace(">", ' width="1024" height="768"/>')),
    ("script-content", "<script><![CDATA[if (1 < 2 && go) go()]]></script>"),
    ("script-content", '<g onClick="go()"/>'),
    ("script-content", '<a xlink:href="javascript:go()"/>'),
    ("foreign-object", "<foreignObject><p>Tea</p></foreignObject>"),
    ("external-style", f'<?xml-stylesheet href="a.css"?>{TOP}</svg>'),
    ("external-style", '<style>@import url("a.css");</style>'),
    ("external-style", "<style>@font-face { src: url(a.woff) }</style>"),
    ("external-style", '<link rel="stylesheet" href="a.css"/>'),
    ("external-style", '<use href="icons.svg#cup"/>'),
    ("animation", '<g><animateTransform dur="1s"/></g>'),
    ("animation", "<style>@keyframes fade { to { opacity: 1 } }</style>"),
    ("missing-image", '<image xlink:href="laef.png"/>'),
    ("missing-image", '<image href="https://example.invalid/leaf.png"/>'),
    ("dangling-id", '<use href="#cup"/>'),
    ("dangling-id", "<style>.a { fill: url('#sky') }</style><g class='a'/>"),
    ("off-canvas", '<rect x="1200" width="200" height="9"/>'),
    ("off-canvas", f'<g transform="translate(0 400)"><g transform="scale(2)">{CARD}</g></g>'),
    ("off-canvas", '<circle cx="20" cy="99" r="50"/>'),
    ("off-canvas", '<path d="M9 9h700a5 5 0 01700 0z"/>'),
    ("off-canvas", '<polygon points="0,0 9,9 9,900"/>'),
    ("small-text", '<g font-size="6pt"><text x="9" y="99">Tea</text></g>'),
    ("small-text", '<text x="9" y="99" font-size="20" transform="scale(.5)">Tea</text>'),
    (
        "small-text",
        '<style>.a{font: 8px serif}</style><text y="99">A<tspan class="a">b</tspan></text>',
    ),
    ("text-overflow", f'<text x="900" y="99" font-size="30">{LONG}</text>'),
    ("text-overflow", f'<text x="99" y="99" text-anchor="end">{LONG}</text>'),
    ("text-overflow", f'{CARD}<text x="110" y="150" font-size="24">{"茶" * 13}</text>'),
    ("text-overflow", f'{CARD}<text y="150" x="110">A<tspan x="110" dy="5em">b</tspan></text>'),
    ("malformed-xml", "<rect x=5 />"),
    ("malformed-xml", '<g id="a" id="b"/>'),
    ("malformed-xml", "<!-- a -- b -->"),
    ("malformed-xml", '<g i:a="1" i:b="2"/>'),
    ("malformed-xml", '<text x="9" y="99">under <$5</text>'),
    ("malformed-xml", '<g a="1"b="2"/>'),
    ("external-style", '<iframe src="a.html"/>'),
    ("missing-image", '<image href="data:image/png;base64,..."/>'),
    ("off-canvas", '<defs><rect id="a" width="99" height="9"/></defs><use href="#a" x="1200"/>'),
    ("off-canvas", '<rect width="9" height="9" style="transform: translateX(15in)"/>'),
    ("off-canvas", CLIPPED.format('<rect x="1300" width="9" height="9"/>')),
    ("small-text", CLIPPED.format('<text y="99" font-size="6">Tea</text>')),
    ("small-text", '<text y="99" font-size="xx-small">Tea</text>'),
    ("small-text", '<style>.a text{font-size:8px}</style><g class="a"><text y="99">A</text></g>'),
    (
        "small-text",
        '<style>.b{font-size:30px}.a{font-size:7px}</style><text y="99" class="a b">A</text>',
    ),
    ("small-text", '<svg width="50" height="50" viewBox="0 0 200 200"><text y="99">A</text></svg>'),
    ("text-overflow", CLIPPED.format(f'<text x="900" y="99" font-size="30">{LONG}</text>')),
    ("text-overflow", '<text x="999" y="99">A<tspan dx="400">b</tspan></text>'),
]
SOUND = [
    *(
        f'<style>{css}</style><g class="c" font-size="8"><text class="a b" y="99">Tea</text></g>'
        for css in (
            ".c > text { font-size: 20px } text { font-size: 6px }",
            ".a.b { font: 700 2rem/1.2 Arial } .z .a, .a:hover { font-size: 6px }",
            ":root { --big: 24px } .a { font-size: var(--big) }",
            ".a { font-size: var(--none, large) }",
        )
    ),
    '<circle r="200" opacity=".1"/><g visibility="hidden"><circle r="200"/></g>',
    '<rect x="99" width="9" height="9" style="transform:rotate(.5turn);transform-origin:center"/>',
    '<text x="9" y="99">mc<tspan baseline-shift="super" font-size="65%">2</tspan></text>',
    f'<text x="1200" y="9" font-size="30" writing-mode="tb">{"茶" * 9}</text>',
    '<text x="1270" y="99" direction="rtl">תה ירוק תה ירוק</text>',
    f'<g fill="none">{CARD}</g><text x="200" y="150">{LONG}</text>',
    '<g only_selected="false" aria-label="see url(a)"/>',
    '<rect width="100%" height="100%"/><!-- R&D <script> --><image href="le%61f.png"/>',
    '<defs><rect id="a" x="-50" width="9"/></defs><use href="#a" x="50" fill="url(#a)"/>',
    '<clipPath id="c"/><circle r="200" clip-path="url(#c)"/>',
    '<g transform="translate(640 360) rotate(45)"><circle r="350"/></g>',
    '<a href="https://example.invalid/"><text x="9" y="99" font-family="Arial">R&amp;D</text></a>',
    '<text x="9" y="99" font-size="8" transform="scale(2)">Tea &#160;</text>',
    f'<text x="640" y="99" font-size="56" text-anchor="middle">{LONG}</text>',
    f'<text transform="rotate(-90 30 700)" x="30" y="700">{LONG}</text>',
    f'{CARD}<text y="110">'
    + '<tspan x="110" dy="24">The harvest came early</tspan>' * 3
    + "</text>",
    f'<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">{TOP}<title>Tea</title></svg>',
]


def page_of(folder, body, encoding="utf-8"):
    (folder / "leaf.png").touch()
    (folder / "a.svg").write_text(
        body if body.startswith(WHOLE) else f"{TOP}{body}</svg>", encoding
    )
    return SvgPage.read(Root(folder), folder / "a.svg", CANVAS)


def found(page):
    return [(rule.id, problem.at) for rule in load_rules(RULES) for problem in rule.check(page)]


@pytest.mark.parametrize(("rule", "body"), FAULTS)
def test_a_fault_is_found_once_by_its_own_rule(tmp_path, rule, body):
    assert found(page_of(tmp_path, body)) == [(rule, 1)]


def test_every_rule_has_a_case():
    assert {rule for rule, _ in FAULTS} == set(rule_ids(RULES))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("body", SOUND)
def test_a_sound_page_has_no_findings(tmp_path, body, encoding):
    assert found(page_of(tmp_path, body, encoding)) == []


def test_broken_xml_hides_no_other_fault(tmp_path):
    body = '\n<text y="99">R&D</text>\n<text y="99">1 < 2</text><g>\n<circle r="9"/>\n'
    lines = [("malformed-xml", 2), ("malformed-xml", 3), ("malformed-xml", 3), ("off-canvas", 4)]
    assert found(page_of(tmp_path, body)) == lines


def test_every_fault_of_xml_is_listed_in_one_run(tmp_path):
    body = '\n<rect x=5 y="5"/>\n<g id="a" id="b"/>\n<desc>a<br>b</desc>\n</g>\n'
    assert page_of(tmp_path, body).faults == [
        (2, "`x` needs a value in quotes."),
        (3, "`id` is given twice."),
        (4, "<br> is never closed."),
        (5, "</g> closes nothing."),
    ]


@given(st.lists(st.tuples(st.sampled_from([b for _, b in FAULTS] + SOUND), st.slices(120))))
def test_no_wreck_of_a_page_crashes_the_checker(tmp_path_factory, pieces):
    body = "".join(text[cut.start : cut.stop] for text, cut in pieces)
    assert all(line >= 1 for _, line in found(page_of(tmp_path_factory.getbasetemp(), body)))
