import pytest


@pytest.fixture
def opened(browser):
    """Opens a file offline. It may log nothing, and ask for nothing but local files."""
    context, faults = browser.new_context(offline=True, viewport={"width": 390, "height": 800}), []

    def open_page(path):
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or faults.append(sent.url))
        page.goto(path.absolute().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        return page

    yield open_page
    context.close()
    assert not faults
