"""The HTML page, in a real browser."""

import pytest

import courteous
from tests.browser import browser  # noqa: F401

MARKUP = "</pre></details><script>document.title = 'run'</script><img src=x onerror=alert(1)> &amp;"
RULES = """
<'<b>'> ok(?Name) <- known(?Name) and vetted(?Name) and ?Name != "<i>".
vetted(?Name) <- known(?Name).
known(?Name) <- person(?Name).
at(0).
at(?B) <- at(?A) and ?A < 20 and ?B = ?A + 1.
"""


@pytest.fixture
def page(browser, tmp_path):  # noqa: F811
    def show(query):
        explanation = courteous.parse(RULES, name="<u>.clp").explain(query, {"person": [(MARKUP,)]})
        (tmp_path / "why.html").write_text(explanation.to_html(), "utf-8")
        browser.get((tmp_path / "why.html").as_uri())
        return browser

    return show


def visible(browser):  # noqa: F811
    return browser.find_element("tag name", "main").text


def test_users_text_stays_text(page):
    shown = page("ok(?Name)")
    assert shown.title == "Why: ok(?Name)"
    assert shown.find_elements("css selector", "main :is(script, img, b, i, u)") == []
    assert "<img src=x onerror=alert(1)> &amp;" in visible(shown)
    assert "<u>.clp:2" in visible(shown)
    assert shown.get_log("browser") == []
    assert shown.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_long_proof_starts_folded_and_unfolds(page):
    shown = page("at(20)")
    assert "at(19) is concluded" in visible(shown)
    assert "at(18)" not in visible(shown)
    shown.find_element("xpath", "//summary[contains(., 'at(19) is concluded')]").click()
    assert "?B = 19" in visible(shown)
    shown.find_element("id", "unfold").click()
    assert "at(0) is a fact" in visible(shown)
    shown.find_element("id", "fold").click()
    assert "applies" not in visible(shown)


def test_a_reference_opens_the_step_that_it_points_to(page):
    shown = page("ok(?Name)")
    link = shown.find_element("link text", "see above")
    target = shown.find_element("id", link.get_attribute("hash")[1:])
    target.find_element("tag name", "summary").click()
    assert "person(" not in visible(shown)
    link.click()
    assert "person(" in visible(shown)
