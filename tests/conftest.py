import os
import signal

import pytest
from hypothesis import settings

from tests.support import NO_SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A bug must fail a test with its traceback, not pass as a tidy exit 2.
os.environ["TOOLHONE_DEBUG"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# A background job inherits an ignored Ctrl-C, and would hand that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="Run every test. A skip is a failure.")


def pytest_runtest_setup(item):
    if (needs := item.get_closest_marker("needs")) and not item.config.getoption("--all"):
        pytest.skip(f"needs {needs.args[0]}; `make test-all` runs it")


def _forbid_skip(report, config):
    if config.getoption("--all") and report.skipped and NO_SHARED not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Skipped under --all: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _forbid_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _forbid_skip((yield), collector.config)


@pytest.fixture
def browser_page():
    """A page in the system's Chromium. Mark the test `needs("a browser")`."""
    import shutil

    from playwright.sync_api import sync_playwright

    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=quiet)
        yield browser.new_page(viewport={"width": 1280, "height": 900})
        browser.close()
