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
    ],
)
def test_tables_as_people_save_them(tmp_path, text, trials):
    table = read(tmp_path, text, trials)
    assert table.delay.tolist() == [1.5, 3]
    assert table.recalled == pytest.approx([94, 77])
    assert table.trials.tolist() == [100, 100]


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
        ("1,2,3,4\n2,3,4,5\n", None, "4 columns"),
        pytest.param("1,0.5\n" * 400_000, 100, "limit of 2 MB", id="oversized"),
    ],
)
def test_bad_tables_name_the_cause(tmp_path, text, trials, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text, trials)
