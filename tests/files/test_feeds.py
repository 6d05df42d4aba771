import io
import socket
from datetime import UTC, datetime

import pytest

from newsfold.errors import Unusable
from newsfold.files.read.formats import read_rows
from newsfold.files.read.streams import BadFile
from newsfold.intake.reader import ArticleReader
from newsfold.settings import Settings

ITEM = """<item><title>똠양꿍 가게 &lt;속보&gt; 문 연다</title><link>/news/1</link><guid isPermaLink="false">n1</guid>
<description>요약</description><content:encoded><![CDATA[<p>가람시에 새 가게가 문을 연다.</p>]]></content:encoded>
<category>사회</category><pubDate>2024-04-01 09:00:00</pubDate></item>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:at="http://purl.org/atompub/tombstones/1.0">
<title>Dale Post</title>
<entry><id>tag:dale,1</id><title>Bridge shut</title><link href="https://dale.example/1"/><summary>It is shut.</summary>
<published>2024-04-01T00:00:00Z</published><updated>2024-04-02T00:00:00Z</updated></entry>
<at:deleted-entry ref="tag:dale,2" when="2024-04-03T00:00:00Z"/>
<at:deleted-entry when="2024-04-03T00:00:00Z" ref="https://dale.example/?p=3">
<link href="https://dale.example/3"/></at:deleted-entry>
</feed>"""
MIDNIGHT = datetime(2024, 4, 1, tzinfo=UTC)


def rss(items, encoding="utf-8", prolog=""):
    return f"""<?xml version="1.0" encoding="{encoding}"?>{prolog}
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">
<channel><title>가람일보</title><link>https://garam.example</link>{items}</channel></rss>"""


def read(content):
    rows = read_rows(io.BytesIO(content.encode() if isinstance(content, str) else content), "feed", None, {}, ())
    reader = ArticleReader(Settings())
    return [row.cause if isinstance(row, Unusable) else reader.read(row) for _, row in rows]


@pytest.mark.parametrize(
    ("declared", "encoding"), [("utf-8", "utf-8-sig"), ("euc-kr", "cp949"), ("utf-8", "utf-16"), ("utf-8", "cp949")]
)
def test_an_rss_item_is_an_article(declared, encoding):
    (article,) = read(rss(ITEM, declared).encode(encoding))
    assert (article.title, article.body) == ("똠양꿍 가게 <속보> 문 연다", "가람시에 새 가게가 문을 연다.")
    assert (article.id, article.url) == ("n1", "https://garam.example/news/1")
    assert (article.source, article.category, article.published_at) == ("가람일보", "사회", MIDNIGHT)


def test_atom_has_edit_times_and_deleted_entries():
    article, by_id, by_link = read(ATOM)
    assert (article.body, article.published_at, article.updated_at.day) == ("It is shut.", MIDNIGHT, 2)
    assert (by_id.deleted, by_id.id, by_id.source, by_id.url) == (True, "tag:dale,2", "Dale Post", None)
    assert (by_link.deleted, by_link.url) == (True, "https://dale.example/3")
    assert by_id.updated_at == by_link.updated_at == datetime(2024, 4, 3, tzinfo=UTC)


def test_an_item_may_name_its_outlet_and_a_bare_guid_is_no_url():
    (article,) = read(rss('<item><title>R&D up</title><guid>7</guid><source url="//a.example">Dale</source></item>'))
    assert (article.title, article.id, article.url, article.source) == ("R&D up", "7", None, "Dale")


def test_a_photos_caption_is_not_the_body():
    photo = "<media:content><media:title/><media:description>A file photo.</media:description></media:content>"
    feed = rss(f"<item><title>a</title><description>It is shut.</description>{photo}</item>")
    (article,) = read(feed.replace("<rss ", '<rss xmlns:media="http://search.yahoo.com/mrss/" '))
    assert article.body == "It is shut."


@pytest.mark.parametrize(
    ("media", "body"),
    [
        ("<media:group><media:title>b</media:title>{}</media:group>", "R&D is up.\nCosts are down."),
        ('<media:content type="video/mp4">{}</media:content>', "R&D is up.\nCosts are down."),
        ('<media:group><media:content medium="image"/>{}</media:group>', ""),
        ('<media:content url="//a.example/1.jpg"/>{}', ""),
    ],
)
def test_a_videos_description_is_the_body_and_a_lone_caption_is_not(media, body):
    description = '<media:description type="plain">R&amp;D is up.\nCosts are down.</media:description>'
    feed = rss(f"<item><title>a</title>{media.format(description)}</item>")
    (article,) = read(feed.replace("<rss ", '<rss xmlns:media="http://search.yahoo.com/mrss/" '))
    assert (article.title, article.body) == ("a", body)


def test_a_feed_that_is_cut_short_gives_its_whole_items_and_says_so():
    whole = rss(ITEM * 2)
    assert read(whole[: whole.rindex("문을")]) == [*read(rss(ITEM)), "bad_row"]
    assert read(rss("")) == []


def test_feeds_saved_one_after_another_keep_their_own_sources():
    sources = [article.source for article in read(rss(ITEM) + "\n" + ATOM)]
    assert sources == ["가람일보", "Dale Post", "Dale Post", "Dale Post"]


def test_nothing_that_a_feed_names_is_opened(tmp_path):
    (tmp_path / "note").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        entities = f'<!ENTITY a SYSTEM "{address}"><!ENTITY b SYSTEM "{(tmp_path / "note").as_uri()}">'
        item = f"<item><title>x &a; &b;</title><link>{address}</link></item>"
        (article,) = read(rss(item, prolog=f'<!DOCTYPE rss SYSTEM "{address}" [{entities}]>'))
        assert "private" not in article.title
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('<?xml version="1.0"?>\n<!-- <rss> -->\n<urlset><title>a</title></urlset>', "<urlset>"),
        ("<articles>\n<article>\n<title>a</title>\n</article>\n</articles>", "<articles>"),
        ("<!DOCTYPE html>\n<html>\n<title>\nNot found\n</title></html>", "an HTML page"),
        (b"%PDF-1.7\ntitle\n", "a PDF file"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"\x7fELF\x02\x01\x01\0\0\0\0\ntitle\na\n", "a binary file"),
        (bytes(range(256)) * 8, "a binary file"),
    ],
)
def test_any_other_xml_or_binary_file_is_refused_by_name(content, name):
    with pytest.raises(BadFile, match=name):
        read(content)
