import re

from tests.support import EXAMPLES, invoke


def test_the_detailed_report_shows_the_four_parts_and_the_load_sets():
    shown = invoke("check", "--detail", "detailed", cwd=EXAMPLES / "skills").stdout
    assert re.search(r"support-reply +line 3( +line \d+){3}", shown)
    assert re.search(r"Always loaded: \d+ tokens \(tools \d+, skill listing \d+, instr", shown)
    assert re.search(r"load set +least +typical +most +ceiling\nreply( +[\d,]+){4}\n", shown)
