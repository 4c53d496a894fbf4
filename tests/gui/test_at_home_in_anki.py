"""What MemAid adds to Anki's own windows. The checks are in in_anki_at_home.py."""

import in_anki_at_home as at_home


def test_the_weakest_cards_can_be_found_and_anki_s_pages_show_memaid(demo_anki):
    demo_anki.run(at_home.browser_and_first_start)
    demo_anki.run(at_home.pages_after_restart)
