import json

from newsfold.printing import printable, printable_json


def test_controls_are_spelled_out_and_a_wide_space_is_not():
    assert printable("a\n\x1b[2J\x9b\u202e\udcff") == r"a\n\x1b[2J\x9b\u202e\udcff"
    assert printable("大桥\u3000封闭\xa0") == "大桥\u3000封闭\xa0"


def test_json_holds_no_raw_control_and_reads_back_the_same():
    title = "속보 £ \\\x9b2J \x1b[2J"
    printed = printable_json({"title": title}).decode()
    assert printed.isprintable()
    assert json.loads(printed) == {"title": title}
