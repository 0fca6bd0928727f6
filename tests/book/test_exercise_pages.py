from unittest.mock import Mock

from tools.exercise_pages import LIST, add_script
from tools.sheets import sheets


def test_a_page_names_only_its_own_exercises_as_regions():
    sheet, other = sheets()[1:3]
    own, stranger = (f'<section id="{each.tasks[0].id}">' for each in (sheet, other))
    page, listing = {"body": own + stranger}, {"body": own}
    add_script(Mock(), f"exercises/{sheet.slug}", "page.html", page, None)
    add_script(Mock(), LIST, "page.html", listing, None)
    assert page["body"].count("aria-label") == 1
    assert page["body"].endswith(stranger)
    assert listing["body"] == own
