"""The web channels, through `courteous serve`."""

import re
from urllib.parse import urlencode

import pytest
from selenium.webdriver.support.ui import Select, WebDriverWait

from courteous.dialog import read_dmml
from tests.browser import browser  # noqa: F401
from tests.courteous.agent.support import Server
from tests.courteous.dialog.support import ELIGIBILITY, ORDER, STEVE, TRADING, confirm, gist, move


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "--dialog", TRADING) as running:
        yield running


@pytest.fixture
def user(browser):  # noqa: F811
    return User(browser)


class User:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def send(self, where, button, **values):
        """Fill in part of the page and press a button. Gives the text of the next page."""
        if self.find(where).tag_name == "details":
            self.find(f"{where} summary").click()
        for name, value in values.items():
            entry = self.find(f"{where} [name=field_{name}]")
            Select(entry).select_by_visible_text(value) if entry.tag_name == "select" else entry.send_keys(value)
        self.driver.execute_script("window.old = true")
        self.find(f"{where} button[value={button}]").click()
        loaded = "return !window.old && document.readyState == 'complete'"
        WebDriverWait(self.driver, 60, 0.05).until(lambda driver: driver.execute_script(loaded))
        return self.find("main").text


def test_the_papers_conversation_in_a_browser(server, user, tmp_path):
    user.driver.get(f"{server.url}/dialog")
    assert user.find("[name=field_PASSWORD]").get_attribute("type") == "password"
    assert "Hello, Steve!" in user.send("#open-LOGON details", "open", NAME="Steve", PASSWORD="adroit", ACCOUNT="12345")
    assert "adroit" not in user.driver.page_source + user.driver.current_url
    page = user.send("#open-BUY details", "open", COMPANY="IBM", QUANTITY="100")
    assert "12345 (inferred)" in page and "At what price?" in page
    page = user.send("#open-PRICE_INFO details", "open", COMPANY="IBM")
    assert "110.5 (inferred)" in page and "Shall I go ahead?" in page
    assert "shares 75" in user.send(".request details", "answer", QUANTITY="75")
    user.driver.save_screenshot(tmp_path / "confirmation.png")
    assert "<quotedPrice> applies" in user.send("#commands", "why")
    assert "placeOrder" not in server.log
    assert "Done." in user.send(".request", "confirmed")
    user.driver.refresh()  # it posts the confirmation again
    assert "There is nothing to confirm." in user.find("main").text
    assert "Goodbye." in user.send("#commands", "exit")
    assert re.findall("placeOrder.*", server.log) == ["placeOrder('12345', IBM, 75, 110.5)"]
    assert "adroit" not in server.log and user.driver.get_log("browser") == []


def test_the_interview_in_a_browser(user, tmp_path):
    with Server(tmp_path, "--dialog", ELIGIBILITY) as running:
        user.driver.get(f"{running.url}/dialog")
        assert "Do you live in the county?" in user.send("#open-CLAIM", "open")
        user.send(".request", "answer", RESIDENT="yes")
        user.send(".request", "answer", HOME="rented")
        assert "Age must be a whole number, at least 0" in user.send(".request", "answer", AGE="old")
        user.driver.save_screenshot(tmp_path / "question.png")
        assert re.search(r"(?i)allowance\s+350", user.send(".request", "answer", AGE="70"))


def test_dmml_and_voicexml_over_http(server):
    offer = read_dmml(server.http("/dialog/dmml", move(STEVE, ORDER))[1]).moves[0]
    posted = {"conversation": offer.get("conversation"), "previous": "cdm-r1", "form": "BUY", "act": "confirmed"}
    assert gist(read_dmml(server.http("/dialog/dmml", move(confirm("cdm-r1")))[1]).moves[0]) == ["invalid", "task"]
    assert "<prompt>Done.</prompt>" in server.http("/dialog/voice", urlencode(posted))[1]
    assert "<prompt>Hello.</prompt>" in server.http("/dialog/voice")[1]

    bad = [
        ("/dialog/dmml", "<move>adroit", 400),
        ("/dialog/dmml", f"<dmml>{'<move/>' * 101}</dmml>", 400),
        ("/dialog/dmml", "x" * 300_000, 413),
        ("/dialog", "act=dance", 400),
        ("/dialog", "act=open&form=BUY&field_COLOUR=adroit", 400),
        ("/dialog", "act=open&form=BUY&field_COMPANY=%00", 400),
        ("/dialog", "act=open&form=BUY&field_COMPANY=%ff", 400),
        ("/dialog", "act=help&conversation=%01", 400),
    ]
    for path, body, status in bad:
        answer = server.http(path, body)
        assert answer[0] == status and "adroit" not in str(answer[1]), body[:50]
    assert "This conversation has ended." in server.http("/dialog", "act=help&conversation=guess")[1]
    assert server.http("/dialog/dmml", move(STEVE), {"Origin": "http://elsewhere.test"})[0] == 403
