"""Links lead somewhere, and the solutions stay out of the way."""

from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.site.pages import ALL, SITE, pages, parsed


@pytest.mark.parametrize("path", ALL)
def test_no_link_within_the_site_is_broken(path):
    for link in parsed(SITE / path).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = ((SITE / path).parent / unquote(url.path)) if url.path else SITE / path
            assert not url.path.startswith("/")
            assert target.is_file(), link
            assert not url.fragment or parsed(target.resolve()).find(id=url.fragment), link


@pytest.mark.parametrize("path", ALL)
def test_a_page_is_light_and_its_notebook_says_how_to_install(path):
    # Figures are inline, so the file is all that the page does not share with the others.
    assert (SITE / path).stat().st_size <= 1_500_000
    assert all(i["src"].startswith("data:") for i in parsed(SITE / path).select("article img"))
    download = parsed(SITE / path).select_one("a.btn-download-source-button")["href"]
    if not download.endswith(".md"):  # the list of exercises has nothing to run
        assert "pip install" in ((SITE / path).parent / download).read_text(encoding="utf-8")


def test_the_site_s_root_leads_to_the_front_page(visit, address):
    expect(visit(address).locator("article h1")).to_contain_text("Least Squares")
    assert (SITE / parsed(SITE / "index.html").find("link", rel="icon")["href"]).is_file()


def test_only_its_exercises_lead_to_a_page_of_solutions():
    for path in pages("chapters", "exercises"):
        links = [a["href"] for a in parsed(SITE / path).select("[href*='solutions/']")]
        own = {"../" + path.replace("exercises", "solutions")} if "exercises/" in path else set()
        assert {link.partition("#")[0] for link in links} == own
        assert all("#" in link for link in links), "a link to all of them at once"
