import pytest


@pytest.fixture
def open_page(browser):
    """Open a file offline. The test fails if the page asks for anything else, or runs a script."""
    context = browser.new_context(offline=True)
    events = []

    def open_(path, width=1000):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda r: r.is_navigation_request() or events.append(r.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(path.as_uri())
        assert page.locator("script, img:not([src^='data:image/']), iframe, link").count() == 0
        return page

    yield open_
    context.close()
    assert not events
