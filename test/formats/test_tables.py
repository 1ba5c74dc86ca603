import csv
import io

import numpy as np
import pytest

from astar_planner.formats.tables import costs_as_csv, load_places


def load(folder, content):
    (folder / "places.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_places(folder / "places.csv")


@pytest.mark.parametrize(
    "text",
    [
        'name,x,y\n"café, north",1.5,-2\ndock,0,3.125\n',
        '\ufeffname,x,y\r\n"café, north",1.5,-2\r\ndock,0,3.125',
        'name,x,y\r"café, north",1.5,-2\rdock,0,3.125\r',
        "sep=;\nName;X;Y\ncafé, north;1,5;-2\ndock;0;3,125\n;;\n",
        "name\tx\ty\ncafé, north\t1,5\t\N{MINUS SIGN}2\ndock\t0\t3,125\n",
        'name, x (m), y_m\n"café, north", "1,5", -2\n\ndock , 0, "3,125"\n',
        'Stations,,\n,,\nid,y,name,x,note\n1,-2,"café, north",15e-1\n2,3.125,dock,+0,old,,\n',
    ],
)
def test_reads_places_as_people_save_them(tmp_path, text):
    names, points = load(tmp_path, text)
    assert (names, points.tolist()) == (["café, north", "dock"], [[1.5, -2], [0, 3.125]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        ("dock,1,2\n", "needs a header"),
        ("name,x (mm),y (mm)\ndock,1,2\n", "in metres"),
        ("name,x,y,x\ndock,1,2,3\n", "once each"),
        ("name,x,y\n", "no places"),
        ("name,x,y\ndock,1,5,2,5\n", "line 2 has more fields"),
        ("name,x,y\n\ndock,1\n", "y on line 3 .* not ''"),
        ("name,x,y\ndock,nan,0\n", "x on line 2 .* not 'nan'"),
        ("name,x,y\ndock,1e10,0\n", "not '1e10'"),
        ('name,x,y\ndock,"1,250",0\n', "not '1,250'"),
        ("name;x;y\ndock;1.250;0,5\n", "not '0,5'"),
        ("name,x,y\ncafé,1,2\n".encode("cp1252"), "CSV UTF-8"),
        ('name,x,y\n"' + "a" * 200_000, "not a CSV file"),
    ],
    ids=range(13),
)
def test_refuses_what_is_missing_or_ambiguous(tmp_path, content, message):
    with pytest.raises(ValueError, match=f"places.csv: .*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "is_marked"),
    [
        *((name, True) for name in ("=1+1", "+A", "-A", "@SUM(1)", "\t=A", "007", "1-2", "3E2")),
        *((name, False) for name in ("dock", "12", "0", "2nd floor", "A-1", 'a;=b,"c"\nd', "")),
    ],
)
def test_names_stay_text_in_a_spreadsheet(name, is_marked):
    rows = list(csv.reader(io.StringIO(costs_as_csv([name], [name], np.array([[np.inf]])))))
    written = "'" * is_marked + name
    assert rows == [["name", written], [written, "inf"]]
