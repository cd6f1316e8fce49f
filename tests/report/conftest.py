import pytest


@pytest.fixture
def page(browser_page):
    """Fails the test if a script throws, or anything but a page is requested."""
    faults = []
    browser_page.on("pageerror", lambda error: faults.append(error))
    browser_page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
    yield browser_page
    assert faults == []
