"""A real dashboard server on loopback, and a browser to visit it.

The browser is Chromium, or with `MRP_TEST_BROWSER=firefox`, the system's Firefox. That needs
Playwright 1.63: version 1.66 sends a command that Firefox 157 does not know.
"""

import os

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.browsing import Visitor, chromium_path, launch_chromium, launch_firefox, serve


@pytest.fixture(scope="session")
def browser():
    name = os.environ.get("MRP_TEST_BROWSER", "chromium")
    with sync_playwright() as playwright:
        if name == "chromium" and chromium_path(playwright) is None:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        launched = {"chromium": launch_chromium, "firefox": launch_firefox}[name](playwright)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def server():
    """The address of a server that the tests share."""
    with serve() as running:
        yield running.address


@pytest.fixture
def visit(browser, server):
    """`visit("/explore?size=500")` opens a page and waits for it to finish.

    The test fails if any page that it opened showed an exception or made an outside request.
    """
    visitors = []

    def open_page(path, *, address=server, **options):
        visitors.append(Visitor(browser, **options))
        return visitors[-1].open(address + path if path.startswith("/") else path)

    yield open_page
    problems = [problem for visitor in visitors for problem in visitor.problems()]
    for visitor in visitors:
        visitor.page.context.close()
    assert problems == []
