import in_anki_moves as moves


def test_an_exam_is_set_undone_and_removed(demo_anki):
    demo_anki.run(moves.an_exam)


def test_postpone_advance_and_hand_back(demo_anki):
    demo_anki.run(moves.a_month_off)
