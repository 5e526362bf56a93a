import pytest

from tests.browser import browser  # noqa: F401
from tests.courteous.agent.support import BOOKSTORE, ORDERS, Server, eventually


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("playground"), BOOKSTORE, "--facts", ORDERS, "--timeout", 30) as server:
        yield server


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def output(self):
        eventually(lambda: self.find("#output").get_attribute("aria-busy") == "false")
        return self.find("#output").text

    def click(self, selector):
        self.find(selector).click()
        return self.output()

    def type(self, selector, text):
        self.find(selector).send_keys(text)
        return self.output()


@pytest.fixture
def page(browser, server):  # noqa: F811
    browser.get(server.url)
    page = Page(browser)
    assert "discount(o4, 0)" in page.output()
    yield page
    browser.execute_script("sessionStorage.clear()")
    assert browser.get_log("browser") == []


def test_edits_change_only_the_scratch_copy(page, server):
    assert "discount(o5, 10)" in page.type("#facts", "order(o5, eve, 900, 0, no).")
    page.driver.refresh()
    assert "discount(o5, 10)" in page.output()
    assert server.http("/decide", {"query": "discount(o5, ?P)"})[1]["status"] == "false"
    assert page.type("#query", "toPay(o5, ?Sum)") == "?Sum = 810"


def test_a_click_explains_a_conclusion(page):
    assert "<late>" in page.click("#rows button:nth-child(4)")


def test_each_back_ends_code(page):
    texts = {page.click("[data-view=code]")}
    for number in range(2, len(page.driver.find_elements("css selector", "#target option")) + 1):
        texts.add(page.click(f"#target option:nth-child({number})"))
        assert not page.driver.find_elements("css selector", "#problems .error"), page.output()
    assert len(texts) == 9 and all("discount" in text for text in texts)


def test_the_engines_are_compared(page):
    assert "engines that answered agree" in page.click("[data-view=comparison]")


def test_an_error_leads_to_its_place(page):
    assert "error" in page.type("#rules", "oops(?X) <- order(?, ?, ?, ?, ?).")
    page.find("#problems .error").click()
    script = "const at = document.activeElement; return at.value.substr(at.selectionStart, 2)"
    assert page.driver.execute_script(script) == "?X"


def test_text_stays_text_and_nothing_comes_from_outside(page, server):
    assert "<img src=x>" in page.type("#rules", 'note("<img src=x>") <- discount(o1, 0).')
    assert not page.driver.find_elements("css selector", "img")
    loaded = page.driver.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert loaded and all(address.startswith(server.url) for address in loaded)
