import pytest

from memaid.cli.recall_table import read_recall_table
from memaid.scheduler.errors import InputError


def read(tmp_path, text, trials=None):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    return read_recall_table(path, trials)


@pytest.mark.parametrize(
    ("text", "trials"),
    [
        ("1.5,0.94\n3,0.77\n", 100),
        ("\ufeffDELAY,Share Recalled\r\n1.5,.94\r\n3,.77\r\n", 100),
        ("sep=;\nZeit;Anteil\n1,5;0,94\n3;0,77\n", 100),
        (
            "My study,,\nYear,1961,\n,,\ndelay,share,\ns,of 1,\n1.5,0.94,\n,,\n3,0.77,\nA note\n",
            100,
        ),
        ("delay\tshare\n1.5\t94%\n3\t77 %\n", 100),
        ("delay,recalled (%)\n1.5,94\n3,77\n", 100),
        ('"delay","share"\n"1,5","0,94"\n"3","0,77"\n', 100),
        ("  1.5    0.94\n  3      0.77\n", 100),
        ("share,delay\n0.94,1.5\n0.77,3\n", 100),
        ("1.5,94,100\n3,77,100\n", None),
        (
            "id,Trials,Items recalled,Retention interval\n"
            "1,100,94,1.5\n2,100,77,3\nTotal,200,171,\n",
            None,
        ),
        ("delay,share,n\n1.5,0.94,100\n3,0.77,100\n", 100),
        ("delay,correct,incorrect\n1.5,94,6\n3,77,23\n", None),
        ("wrong,right,delay\n6,94,1.5\n23,77,3\n", 100),
        ("Zeit,recalled,not recalled\n1.5,94,6\n3,77,23\n", None),
        ("delay,correct,errors,omitted,trials\n1.5,94,2,4,100\n3,77,3,20,100\n", None),
        ("delay,% wrong,% correct\n1.5,6,94\n3,23,77\n", 100),
        ("delay,recall,error\n1.5,0.94,0.02\n3,0.77,\n", 100),
        ("delay,not forgotten,trials\n1.5,94,100\n3,77,100\n", None),
        ("delay,recalled without cue (1-100),trials\n1.5,94,100\n3,77,100\n", None),
        ("delay,No. correct,trials\n1.5,94,100\n3,77,100\n", None),
        ("Forgetting curve\ndelay,share\n1.5,0.94\n3,0.77\n", 100),
        ("delay,% wrong\n1.5,6\n3,23\n", 100),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, trials):
    table = read(tmp_path, text, trials)
    assert table.delay.tolist() == [1.5, 3]
    assert table.recalled == pytest.approx([94, 77])
    assert table.trials.tolist() == [100, 100]


@pytest.mark.parametrize(
    "heading",
    [
        *("incorrect", "Forgotten", "errors", "not recalled", "wrong", "misses", "lapses"),
        *("n_incorrect", "NotRecalled", "unrecalled", "non-recalled", "recall failures"),
        *("didn't remember", "no recall", "total errors", "failed trials", "times forgotten"),
        *("1 - recall", "1-recall", "items lost", "proportion incorrect"),
    ],
)
def test_a_column_of_failures_is_turned_into_recall(tmp_path, heading):
    counts = read(tmp_path, f"delay,{heading},n\n1,6,100\n3,23,50\n")
    shares = read(tmp_path, f"delay,{heading}\n1,0.06\n3,0.23\n", 100)
    assert counts.recalled.tolist() == [94, 27]
    assert shares.recalled == pytest.approx([94, 77])


@pytest.mark.parametrize(
    "header",
    [
        "Zeit,vergessen",
        "delay,% falsch",
        "delay,pas correct",
        "# delay,forgotten",
        "Errors by delay\ndelay,share",
        "delay,share\ns,forgotten",
    ],
)
def test_a_doubtful_column_that_rises_is_refused(tmp_path, header):
    with pytest.raises(InputError, match="would rise"):
        read(tmp_path, f"{header}\n1,0.06\n3,0.23\n", 100)


@pytest.mark.parametrize("header", ["", "delay,share", "Forgetting\ndelay,Words recalled (%)"])
def test_what_is_plainly_recall_may_rise(tmp_path, header):
    assert read(tmp_path, f"{header}\n1,0.5\n3,0.75\n", 100).recalled.tolist() == [50, 75]


@pytest.mark.parametrize("text", ['0.5,900,"1,000"\n', "0,5;900;1.000\n", "0,5;900;1 000\n"])
def test_thousands_are_read_where_the_table_shows_its_decimal_mark(tmp_path, text):
    assert read(tmp_path, text).trials.tolist() == [1000]


@pytest.mark.parametrize(
    ("text", "trials", "cause"),
    [
        ("", 100, "no row"),
        ("#DIV/0!,0.9\n2,0.5\n3,0.4\n", 100, "Line 1.*DIV"),
        ("1,0.9\n2,0.5\n", None, "--trials"),
        ("0,0.9\n2,0.5\n", 100, "Line 1.*zero"),
        ("1,0.9\n2,1.2\n", 100, "Line 2.*above 1"),
        ("delay,share\n1,o.9\n2,0.5\n3,0.4\n", 100, "Line 2.*'o.9'"),
        ("1,0.9\n2,\n3,0.4\n", 100, "Line 2.*missing"),
        ("1,0.9\n2,nan\n3,0.4\n", 100, "Line 2.*'nan'"),
        ("1,120,100\n2,50,100\n", None, "more were recalled"),
        ("1,90,100\n2,50,100\n", 50, "differ from --trials"),
        ("1;900;1.000\n2;500;1.000\n", None, "decimals or thousands"),
        ("delay,share\n1,0,94\n2,0,77\n", 100, "decimal marks"),
        ("delay,errors,n\n1,120,100\n2,50,100\n", None, "more were forgotten"),
        ("delay,correct,wrong\n1,9,1\n2,5,5\n", 20, "differ from --trials"),
        ("delay,correct,wrong\n1,9,-1\n2,5,5\n", None, "negative"),
        ("delay,correct,wrong,missed\n1,8,1,1\n2,5,3,2\n", None, "Several columns"),
        ("delay,correct,% wrong\n1,9,10\n2,5,50\n", None, "no column of trials"),
        ("delay,forgetting\n1,0.9\n2,0.5\n", 100, "would rise"),
        ("1,2,3,4\n2,3,4,5\n", None, "4 columns"),
        pytest.param("1,0.5\n" * 400_000, 100, "limit of 2 MB", id="oversized"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, trials, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, trials)
