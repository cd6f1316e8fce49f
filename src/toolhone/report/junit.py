"""The results of a run as JUnit XML, with a test case for each trial."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from toolhone.core.text import plural, printable
from toolhone.evals.results import EvalResults

_NOT_XML = re.compile("[\ufffe\uffff]")  # beside what `printable` spells out


def junit_xml(*runs: EvalResults) -> str:
    suites = [
        _suite(results, f" on {results.run.model}" if len(runs) > 1 else "") for results in runs
    ]
    counts = ("tests", "failures", "errors")
    root = Element("testsuites", {c: str(sum(int(s.attrib[c]) for s in suites)) for c in counts})
    root.set("time", f"{sum(results.summary.seconds for results in runs):.3f}")
    root.extend(suites)
    indent(root)
    body = _NOT_XML.sub("?", printable(tostring(root, encoding="unicode")))
    # Character references keep it right in any locale.
    return f'<?xml version="1.0"?>\n{body.encode("ascii", "xmlcharrefreplace").decode()}\n'


def _suite(results: EvalResults, suffix: str) -> Element:
    run, summary, title = results.run, results.summary, results.run.suite + suffix
    counts = {
        "tests": str(len(results.trials) + bool(results.not_run)),
        "failures": str(summary.trials - summary.passed),
        "errors": str(summary.harness_errors + bool(results.not_run)),
        "time": f"{summary.seconds:.3f}",
    }
    suite = Element("testsuite", counts, name=title)
    for trial in results.trials:
        name = f"{trial.task} [{trial.trial}]" if run.trials > 1 else trial.task
        case = SubElement(suite, "testcase", name=name, classname=title)
        case.set("time", f"{trial.seconds:.3f}")
        if trial.failures:
            first, tag = trial.failures[0], "failure" if trial.graded else "error"
            detail = SubElement(case, tag, message=first.message, type=first.kind)
            detail.text = "\n".join([*(failure.message for failure in trial.failures), trial.log])
    if results.not_run:  # or a reader of this file alone would pass a part of a run
        case = SubElement(suite, "testcase", name="the whole run", classname=title)
        message = f"Stopped with {plural(results.not_run, 'trial')} not run."
        SubElement(case, "error", message=message, type="harness")
    return suite
