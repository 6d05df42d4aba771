import csv
import gzip
import io
import json
from datetime import datetime

import pytest
import xlsxwriter

from newsfold.errors import Unusable
from newsfold.files.read.formats import read_rows
from newsfold.files.read.jsons import read_json_document
from newsfold.files.read.streams import HEAD_BYTES, LONGEST_LINE, BadFile
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

KOREAN = [
    {
        "id": "1",
        "제목": '"다리 닫는다" 가람시, 보수',
        "본문": "가람시는 다리를 닫는다.\n공사는 한 달; 걸린다.",
        "일자": "2024-03-02 09:30",
    },
    {
        "id": "2",
        "제목": "누리항 새 여객선 취항",
        "본문": "누리항에서 새 여객선이 첫 운항에 나섰다.",
        "일자": "2024-03-14 16:05",
    },
]
CHINESE = [{"标题": "江城大桥今日起封闭维修", "正文": "江城市交通部门表示，大桥将封闭一个月，车辆需要绕行。"}]


def rows(content, name="news", encoding=None, columns=(), chosen=None):
    content = content.encode() if isinstance(content, str) else content
    return list(read_rows(io.BytesIO(content), name, encoding, chosen or {}, columns))


def outline(*arguments, **options):
    """Each row's title or, for a bad row, its place and cause."""
    return [
        (place, content.cause) if isinstance(content, Unusable) else content["title"]
        for place, content in rows(*arguments, **options)
    ]


def articles(records):
    return [ArticleReader(Settings()).read(record) for record in records]


def delimited(records, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows([records[0], *(record.values() for record in records)])
    return text.getvalue()


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(table):
                sheet.write_row(number, 0, row)
    return content.getvalue()


FORMS = {
    "lines": lines,
    "lines with blanks and CRLF": lambda records: lines(records).replace("\n", "\r\n\r\n"),
    "array": lambda records: json.dumps(records, ensure_ascii=False),
    "indented array": lambda records: json.dumps(records, ensure_ascii=False, indent=2),
    "appended arrays": lambda records: "".join(f"[\n{lines([record])}]" for record in records),
    "indented objects": lambda records: "".join(json.dumps(record, ensure_ascii=False, indent=1) for record in records),
    "envelope": lambda records: json.dumps({"total": 2, "items": records}, ensure_ascii=False, indent=2),
    "feed": lambda records: json.dumps({"title": "Feed", "description": "All", "items": records}, ensure_ascii=False),
    "pages": lambda records: lines({"response": {"docs": [record]}} for record in records),
    "csv": delimited,
    "backslashes": lambda records: delimited(records, quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "tsv": lambda records: delimited(records, "\t"),
    "semicolons": lambda records: "sep=;\n" + delimited(records, ";"),
    "bars, all quoted": lambda records: delimited(records, "|", quoting=csv.QUOTE_ALL),
    "title and blank rows": lambda records: "[Export] March, 2024\n\n,,\n" + delimited(records) + ",,\n\n",
    "header again": lambda records: "".join(delimited([record]) for record in records),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("records", "encoding"),
    [*((KOREAN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949")), (CHINESE, "gb18030")],
)
def test_every_form_and_encoding_gives_the_same_articles(form, records, encoding):
    content = FORMS[form](records).encode(encoding)
    for packed in (content, gzip.compress(content)):
        assert articles(row.content for row in rows(packed)) == articles(records)


def test_a_spreadsheet_with_a_cover_and_typed_cells_gives_the_same_articles():
    first, second = (
        [int(each["id"]), each["제목"], each["본문"], datetime.fromisoformat(each["일자"])] for each in KOREAN
    )
    header = list(KOREAN[0])
    found = rows(workbook(Cover=[["Made on Monday"]], March=[[], ["Export"], header, first], More=[header, second]))
    assert articles(row.content for row in found) == articles(KOREAN)
    assert found[0].place == "sheet March, row 4"


def test_an_encoding_can_be_named():
    assert outline("title\n橋の工事\n".encode("shift_jis"), encoding="shift_jis") == ["橋の工事"]


def test_columns_name_a_table_with_or_without_its_header():
    table = "1\tBridge shut, at last\n2\tFerry sails\n"
    for content in (table, "id\ttitle\n" + table):
        assert outline(content, columns=["id", "title"]) == ["Bridge shut, at last", "Ferry sails"]


def test_unnamed_and_repeated_columns_lose_nothing():
    (row,) = rows(",title,tag,tag,\n0,a,x,y,\n")
    assert row.content == {"column_1": "0", "title": "a", "tag": "x", "tag_4": "y"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("title\nShut, at last\n", ["Shut, at last"]),
        ('id, title\n1, "Shut, at last"\n', ["Shut, at last"]),
        ('id\ttitle\n1\t"Shut" or "open"\n2\t"Cut sho\n3\tc\n', ['"Shut" or "open"', '"Cut sho', "c"]),
        ('id,title\n1,"\\"Shut\\", in C:\\news"\n', ['"Shut", in C:\\news']),
        ('id,title\n1,"{""a"": ""\\""b\\""""}"\n2,"C:\\"\n', ['{"a": "\\"b\\""}', "C:\\"]),
        ('"title" "body"\n"1" "Shut, \\"at last\\"" "x"\n"2" "b" NA\n', ['Shut, "at last"', "b"]),
        ("title\tbody\n1\ta\tx\n2\tb\ty\n", ["a", "b"]),
        ("id\ttitle\n1\ta\t\n2\tb\t\n", ["a", "b"]),
        ("type,title\nvideo,a\narticle,Up a third time\n", ["a", "Up a third time"]),
        ("id\ttitle\n1\ta\tx\n2\tb\ty\n", [("line 2", "bad_row"), ("line 3", "bad_row")]),
        ("id,title\n1,Shut, at last\n", [("line 2", "bad_row")]),
        ('id,title\n1,"Shut" he said\n', ['"Shut" he said']),
        ('id,title\n1,"a\nb"\n2,x,y\n3,c\n', ["a\nb", ("line 4", "bad_row"), "c"]),
        ('id,title\n1,"open\n2,b\n3,"c"\n', [("line 2", "bad_row"), "b", "c"]),
        ("title,body,url\na,b\nSource: Dale Post\n", ["a", ("line 3", "bad_row")]),
        (
            'oops\n{"title": "a"}\n\n[1]\n{"title": "b',
            [("line 1", "not_json"), "a", ("line 4", "not_object"), ("line 5", "not_json")],
        ),
        (
            '[\n{"title": "a"},\n{"title": oops},\n{"title": "b"},\n{"tit',
            ["a", ("line 3", "not_json"), "b", ("line 5", "not_json")],
        ),
        ('{"title": "a", "body": "b", "items": [{"title": "related"}]}', ["a"]),
        ('{"total": 0, "items": []}', []),
        ("[]", []),
        ("", []),
    ],
)
def test_an_odd_row_costs_at_most_itself(content, expected):
    assert outline(content) == expected


def test_a_damaged_character_costs_only_its_row():
    content = "id,title\n1,가람시 다리 보수\n2,".encode() + b"\xea\xb0\n" + "3,누리항\n".encode()
    assert outline(content) == ["가람시 다리 보수", ("line 3", "not_utf8"), "누리항"]


def test_an_endless_line_costs_only_its_row():
    content = '{"title": "' + "a" * (LONGEST_LINE + 5) + '"}\n{"title": "b"}\n'
    assert outline(content, "news.jsonl") == [("line 1", "too_large"), "b"]


def test_a_cut_gzip_file_gives_its_rows_and_says_so():
    assert outline(gzip.compress(b'{"title": "a"}\n')[:-4]) == ["a", ("the end", "bad_row")]


@pytest.mark.parametrize("content", [b"id,title\n" + b"1,a\n" * HEAD_BYTES, b'{"title": "a"}\n' * HEAD_BYTES], ids="cj")
def test_line_formats_are_not_read_far_ahead(content):
    stream = io.BytesIO(content)
    assert next(read_rows(stream, "news", None, {}, ())).content["title"] == "a"
    assert stream.tell() < 2 * HEAD_BYTES


@pytest.mark.parametrize("content", ["when;words\n1;a\n", workbook(Sheet=[["when", "words"], [1, "a"]])], ids="cx")
def test_a_table_with_no_text_column_lists_its_columns(content):
    with pytest.raises(BadFile, match="columns are: when, words"):
        rows(content)
    assert rows(content, chosen={"body": "words"})[0].content["words"] == "a"


def test_a_broken_spreadsheet_is_refused():
    with pytest.raises(BadFile, match="not a spreadsheet"):
        rows(workbook(Sheet=[["title"], ["a"]])[:300])


def test_no_list_of_an_envelope_hides_another():
    envelope = {"results": [], "data": [{"page": 1}], "items": [{"title": "a"}], "news": {"docs": [{"title": "b"}]}}
    assert outline(json.dumps(envelope)) == ["a", "b"]


def test_a_broken_object_with_a_list_hides_nothing_after_it():
    broken = '{\n "total": oops,\n "links": [{"title": "x"}],\n "found": [{"title": "a"}]\n}\n'
    assert outline(broken + '{\n "title": "b"\n}\n') == ["a", ("line 1", "not_json"), "b"]


@pytest.mark.parametrize("name", ["items", "found"])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_broken_envelope_costs_only_its_broken_article(indent, name):
    def causes(content):
        return [row if isinstance(row, str) else row[1] for row in outline(content, "news.json")]

    whole = json.dumps({"total": 3, name: [{"title": title} for title in "abc"], "next": None}, indent=indent)
    assert causes(whole[: whole.index('"c"') + 2]) == ["a", "b", "not_json"]
    assert causes(whole.replace('"b"', "b")) == ["a", "not_json", "c"]
    assert causes(whole[:-1]) == ["a", "b", "c", "not_json"]
    assert causes(whole.encode().replace(b'"b"', '"가나다'.encode() + b'\xea"')) == ["a", "not_utf8", "c"]


def test_a_stray_cell_far_from_the_table_is_refused_and_a_near_one_is_a_row():
    def with_stray(cell):
        content = io.BytesIO()
        with xlsxwriter.Workbook(content) as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["title", "a"])
            sheet.write(cell, "x")
            sheet.write_blank("XFD900000", None, book.add_format({"bold": True}))
        return content.getvalue()

    with pytest.raises(BadFile, match="column XFD and row 5000"):
        rows(with_stray("XFD5000"))
    assert outline(with_stray("Z900")) == ["a", ""]


@pytest.mark.parametrize("start", [b"[", b"[0,", b'{"items": ['])
def test_json_that_grows_too_much_when_unzipped_is_refused_before_any_row(start):
    content = gzip.compress(start) + gzip.compress(b'{"title": "a"},' * 100_000) * 1000
    with pytest.raises(BadFile, match="limit of 100 times"):
        next(read_rows(io.BytesIO(content), "news.gz", None, {}, ()))


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_is_read_a_piece_at_a_time(monkeypatch, indent):
    monkeypatch.setattr("newsfold.files.read.jsons._AHEAD", 100)
    titles = [f"title {number}" for number in range(300)]
    text = json.dumps([{"title": title} for title in titles], indent=indent).replace('"title 200"', "oops")
    file = io.StringIO(text)
    found = read_json_document(file, {})
    assert (next(found).content["title"], file.tell()) == ("title 0", 200)
    rest = [row.content for row in found]
    bad = rest.pop(199)
    assert [row["title"] for row in rest] == titles[1:200] + titles[201:]
    assert bad.cause == "not_json"
    assert not indent or "line 603, column 12" in str(bad)


def test_an_unfinished_export_of_posts_or_wrapped_records_gives_its_whole_ones():
    post = {"id": 1, "date": "2024-04-01", "text": "It is shut."}
    for item in (post, {"kind": "post", "data": post}):
        whole = json.dumps({"name": "Dale Now", "messages": [item] * 3}, indent=1)
        *read, broken = (row.content for row in rows(whole[: whole.rindex("shut")]))
        assert ([each["text"] for each in read], broken.cause) == (["It is shut."] * 2, "not_json")
