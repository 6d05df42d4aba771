import pytest

from newsfold.intake.markup import decode_markup


@pytest.mark.parametrize(
    ("given", "text"),
    [
        ("가람<b>시</b> &quot;보수&quot; &#8230; &#xAC00;", '가람시 "보수" … 가'),
        ('<div class="a">\n<p>One</p><p>Two<br/>Three</p></div>', "One\nTwo\nThree"),
        ("One<BR>Two<P>Three", "One\nTwo\nThree"),
        ('<img alt="a > b" src=x>Caption', "Caption"),
        ("<script>if (a<b) x()</script><STYLE>p{}</STYLE><!-- <p>ad</p> -->News", "News"),
        ("<![CDATA[News]]>", "News"),
        ("Word<o:p></o:p>", "Word"),
        ("cut <b>short", "cut short"),
        ("<p><속보> Dale Corp <DLC> rose</p>", "<속보> Dale Corp <DLC> rose"),
        ("&lt;b&gt; is a tag", "<b> is a tag"),
    ],
)
def test_markup_is_decoded(given, text):
    assert decode_markup(given) == text


@pytest.mark.parametrize(
    "text",
    [
        " <속보> 다리 통제\n\n",
        "Dale Air <U> and Bray Inc <BR> and <A> and <DLC.N>",
        "<desk@news.example> <Biz & Life> <https://news.example/?a=1>",
        "if a<b and c>d, or 1 < 2",
        "R&D; M&A; AT&T ?a=1&copy=2 &notable;",
        "<!-- never closed, <script> nor this",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert decode_markup(text) == text


@pytest.mark.parametrize("piece", ["<div>", "<!--", "<script>", '<a b="', "<a b='<a b=\"' c='\" ", "<a "])
def test_a_flood_of_open_markup_ends(piece):
    assert decode_markup(piece * 100_000 + "news").endswith("news")
