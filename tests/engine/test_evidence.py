"""A page is replaced or removed only on evidence, and the publisher's own edit is never ignored."""

import pytest

from dev.articles import copy_of, make_article
from newsfold.engine.restore import restore
from newsfold.store.memory import MemoryStore
from tests.engine.consumer import consume, shown
from tests.engine.feed import NOW, Feed
from tests.engine.test_withdrawals import stored_bytes

BATCHES = pytest.mark.parametrize("batch", [1, 500])
NOTICES = {
    "en": (
        "Lane closed on {} Street for drain repairs",
        "One lane of {} Street is closed from nine until five while crews repair a drain. Expect delays.",
        ("Alder", "Quarry"),
    ),
    "ko": (
        "{} 도서관 임시 휴관 안내",
        "{} 도서관은 냉난방 설비 공사로 임시 휴관한다. 빌린 책은 무인 반납함에 넣으면 된다.",
        ("수원", "김해"),
    ),
    "zh": (
        "{}地区明日停电通知",
        "因线路检修，{}地区明日上午九时至下午五时停电，请居民提前做好准备。",
        ("沈阳", "桂林"),
    ),
}
REPORTS = {
    "en": (
        "Ferry captain slept at the wheel, inquiry hears",
        "The captain of the Skerry ferry was asleep when it struck the pier in March, an inquiry heard on Tuesday. "
        "Two deckhands said they found him slumped in his chair moments before the crash. Eleven passengers were "
        "treated for cuts, and the pier stayed shut for five weeks. The operator has since added a second officer to "
        "every night crossing. The inquiry is due to publish its findings in the autumn.",
        [
            "We have removed this story, which did not meet our standards.",
            "Correction: the captain was awake when the ferry struck the pier.",
        ],
    ),
    "ko": (
        "여객선 선장, 사고 당시 졸음 운항",
        "지난 3월 부두를 들이받은 여객선의 선장이 사고 당시 졸고 있었던 것으로 드러났다. 갑판원 두 명은 "
        "충돌 직전 선장이 의자에 기대어 있었다고 진술했다. "
        "이 사고로 승객 11명이 치료를 받았고 부두는 5주 동안 폐쇄됐다. "
        "선사는 이후 야간 운항에 항해사를 "
        "한 명 더 태우고 있다. 조사위원회는 가을에 최종 보고서를 낼 예정이다. 해경은 선사의 근무 기록도 살펴보고 있다.",
        ["사실과 다른 내용이 확인돼 이 기사를 내립니다.", "선장은 졸지 않은 것으로 밝혀져 바로잡습니다."],
    ),
    "zh": (
        "渡轮撞码头时船长正在睡觉",
        "调查显示，今年三月渡轮撞上码头时，船长正在驾驶室睡觉。两名水手称，撞击前看到他靠在椅子上。事故造成十一名乘客受伤，"
        "码头关闭了五个星期。运营公司此后在每班夜航增派一名驾驶员。调查组将于秋季公布最终报告。海事部门还在核查该公司的排班记录。",
        ["本文内容失实，现予以撤回。", "经核实，船长当时并未睡觉，特此更正。"],
    ),
}
A = make_article(1)


def at(hour):
    return f"2025-05-12T{hour:02}:00:00Z"


def texts(*records):
    return sorted((each["title"], each["body"]) for each in records)


@pytest.mark.parametrize("language", NOTICES)
@pytest.mark.parametrize("ids", [("n1", "n2"), (None, None)])
@pytest.mark.parametrize("links", [("/", "/"), ("/board/list", "/board/list"), ("/live#a", "/live#b")])
def test_two_notices_from_one_template_do_not_replace_each_other(language, ids, links):
    title, body, places = NOTICES[language]
    notices = [
        {"id": id, "url": f"https://town.example{link}", "title": title.format(place), "body": body.format(place)}
        | {"published_at": "2025-05-12"}
        for id, link, place in zip(ids, links, places, strict=True)
    ]
    assert shown(Feed().add(notices)) == texts(*notices)


@BATCHES
@pytest.mark.parametrize("ids", [("g1", "g2", "g3"), tuple(f"{A['url']}#{n}" for n in range(3))])
def test_a_feed_that_changes_its_ids_gets_each_article_delivered_once(ids, batch):
    longer = A | {"body": A["body"] + "\n그 뒤 3명이 다쳤다."}
    events = Feed().add([each | {"id": id} for each, id in zip((A, A, longer), ids, strict=True)], batch)
    assert [event.reason for event in events] == ["new", "recrawl", "revision"]


def test_a_bare_shared_link_names_no_page():
    first, second = (make_article(n) | {"url": "https://town.example/"} for n in (1, 2))
    gone = {"deleted": True, "url": "https://town.example/"}
    assert shown(Feed().add([first, second, gone])) == texts(first, second)
    assert shown(Feed().add([first, gone])) == []


def test_an_event_id_tells_apart_notices_that_have_no_ids():
    first, second = (make_article(n) | {"url": "https://town.example/", "id": None} for n in (1, 2))
    feed = Feed()
    events = feed.add([first, second])
    assert shown(events + feed.add([{"deleted": True, "id": events[0].event_id}])) == texts(second)


@BATCHES
def test_in_a_newest_first_feed_the_older_version_replaces_nothing(batch):
    newer, older = (A | {"body": f"{A['body']}\n{n}명이 숨졌다.", "published_at": at(n)} for n in (7, 2))
    assert shown(Feed().add([newer, older, newer, older], batch)) == texts(newer)


@pytest.mark.parametrize("language", REPORTS)
@pytest.mark.parametrize("which", [0, 1])
def test_a_retraction_or_a_correction_in_the_pages_place_is_a_revision(language, which):
    title, body, notices = REPORTS[language]
    page = {"url": "https://paper.example/news/5", "title": title}
    assert shown(Feed().add([page | {"body": body}, page | {"body": notices[which]}])) == [(title, notices[which])]


def test_a_notice_that_an_outlet_puts_on_many_pages_is_a_revision_of_each():
    pages = [make_article(n) | {"updated_at": at(1)} for n in range(12)]
    retracted = [each | {"body": REPORTS["ko"][2][0], "updated_at": at(2)} for each in pages]
    assert shown(Feed().add(pages + retracted, 1)) == texts(*retracted)


@pytest.mark.parametrize(
    ("notice", "is_shown"), [("요청에 따라 삭제된 기사입니다.", True), ("유료 상품 안내 화면", False)]
)
def test_with_no_time_of_edit_a_standard_retraction_is_told_from_a_standard_wall(notice, is_shown):
    pages = [make_article(n) for n in range(12)]
    changed = [each | {"body": notice} for each in pages]
    now = shown(Feed().add(pages + changed, 1))
    assert (texts(changed[-1])[0] in now, texts(pages[-1])[0] in now) == (is_shown, not is_shown)


def test_a_long_excerpt_from_the_middle_of_a_page_does_not_replace_it():
    page = make_article(3, sentences=40)
    excerpt = page | {"body": "\n".join(page["body"].split("\n")[10:16])}
    assert shown(Feed().add([page, excerpt])) == texts(page)


def test_the_publishers_own_cut_is_delivered_but_a_missing_body_is_no_edit():
    whole, cut = A | {"updated_at": at(1)}, A | {"body": A["body"].split("\n")[0], "updated_at": at(2)}
    assert shown(Feed().add([whole, cut])) == texts(cut)
    assert shown(Feed().add([whole, cut | {"body": ""}])) == texts(whole)
    assert (A["title"], A["body"]) in shown(Feed().add([whole, cut | {"body": "", "title": A["title"] + " 취소"}]))


def change(op, **fields):
    row = A | fields
    return {
        "op": op,
        "before": row if op == "d" else None,
        "after": None if op == "d" else row,
        "source": {"table": "t"},
    }


@BATCHES
@pytest.mark.parametrize(
    "changes",
    [
        [change("d", id=1), change("c", id=1)],
        [change("d", id=1), change("c", id=2)],
        [change("c", id=2), change("d", id=1)],
        [change("u", id=1, is_deleted=True), change("u", id=1, is_deleted=False)],
    ],
    ids=["deleted and inserted", "new key", "new key on another partition", "undeleted"],
)
def test_a_row_that_the_database_has_again_is_shown_once(changes, batch):
    assert shown(Feed().add([change("c", id=1), copy_of(A), *changes], batch)) == texts(A)


def test_neither_a_crawl_nor_a_database_undoes_anothers_withdrawal():
    assert shown(Feed().add([change("c"), change("d"), A])) == []
    assert shown(Feed().add([change("c"), {"deleted": True, "url": A["url"]}, change("c")])) == []


def test_not_even_an_edit_undoes_an_editors_withdrawal():
    feed = Feed()
    edit = change("u", body=A["body"] + "\n고친 문장이다.")
    arrivals = list(map(feed.arrive, [change("c"), {"deleted": True, "url": A["url"]}, change("d"), change("c"), edit]))
    arrivals[1].article.by_editor = True
    assert shown(feed.judge(arrivals)) == []


@pytest.mark.parametrize(("edited", "is_shown"), [(1, False), (3, True)])
@pytest.mark.parametrize("order", [1, -1])
def test_a_dated_withdrawal_yields_only_to_a_later_edit(edited, is_shown, order):
    records = [A | {"updated_at": at(edited)}, {"deleted": True, "url": A["url"], "updated_at": at(2)}]
    assert shown(Feed().add(records[::order])) == texts(A) * is_shown


def test_a_withdrawal_takes_every_version_however_many(monkeypatch):
    monkeypatch.setattr("newsfold.index.pages._MOST_VERSIONS", 8)
    monkeypatch.setattr("newsfold.index.pages._IN_A_PART", 3)
    feed, versions = Feed(), [A | {"body": f"{A['body']}\n{n}명이 대피했다."} for n in range(30)]
    events = feed.add(versions, 7)
    gone, copy = feed.add([{"deleted": True, "url": A["url"]}, copy_of(versions[0]) | {"title": "다른 제목"}])
    assert gone.event_ids == [event.event_id for event in events]
    assert copy.verdict == "unique"
    assert not any(each.encode() in stored_bytes(feed.store) for each in (A["title"], A["url"]))


def test_an_article_with_no_id_and_no_url_is_withdrawn_each_time_that_it_was_sent():
    feed, nameless = Feed(), A | {"id": None, "url": None}
    events = feed.add([nameless, nameless, copy_of(nameless) | {"id": None, "url": None}])
    [gone] = feed.add([{"deleted": True, "id": events[0].event_id}])
    assert (gone.event_ids, gone.replacement.event_id) == ([e.event_id for e in events[:2]], events[2].event_id)


LEFT_OUT = "__debezium_unavailable_value"


@BATCHES
def test_an_update_that_leaves_the_body_out_has_the_rows_last_body(batch):
    longer, title = A["body"] + "\n그 뒤 3명이 다쳤다.", A["title"] + " 취소"
    changes = [
        change("c"),
        change("u", body=longer),
        change("u", body=LEFT_OUT),
        change("u", title=title, body=LEFT_OUT),
    ]
    events = Feed().add(changes, batch)
    assert [event.reason for event in events] == ["new", "revision", "recrawl", "revision"]
    assert shown(events) == [(title, longer)]


def test_a_rows_body_is_known_after_a_rebuild_and_under_a_new_link():
    first, second = Feed(), Feed(MemoryStore())
    changes = [change("c"), change("u", url=A["url"] + "-new", body=LEFT_OUT)]
    created, moved = map(first.arrive, changes)
    restore(second.engine, first.judge([created]), epoch=second.engine.judge([], now=NOW).epoch)
    assert [event.body for event in second.judge([moved])] == [A["body"]]


def test_a_row_never_gets_the_body_of_its_neighbour_or_of_a_text_that_was_erased():
    feed = Feed()
    feed.add([change("c", id=1)])
    assert feed.add([change("u", id=2, title="다른 공지", body=LEFT_OUT)])[0].body == ""
    feed.add([{"deleted": True, "url": A["url"]}])
    assert feed.add([change("u", id=1, body=LEFT_OUT)])[0].body == ""


@BATCHES
@pytest.mark.parametrize(
    "changes",
    [
        [change("d", id=1), change("c", id=2, body=LEFT_OUT)],
        [change("u", id=1, body=LEFT_OUT, is_deleted=gone) for gone in (True, False)],
    ],
    ids=["new key", "undeleted"],
)
def test_a_row_that_comes_back_without_its_body_has_it_again(changes, batch):
    assert shown(Feed().add([change("c", id=1), *changes], batch)) == texts(A)


@BATCHES
def test_every_change_to_a_row_is_the_publishers_own_edit(batch):
    bodies = [A["body"], A["body"].split("\n")[0]] * 3
    assert shown(Feed().add([change("u", body=body) for body in bodies], batch)) == [(A["title"], bodies[-1])]


def test_a_deleted_row_takes_every_link_that_it_has_had():
    moved = change("u", url=A["url"] + "-new", body=A["body"] + "\n그 뒤 3명이 다쳤다.")
    assert shown(Feed().add([change("c"), moved, {"id": A["id"], "__op": "d"}])) == []


@BATCHES
def test_when_an_article_and_its_replacement_are_withdrawn_the_next_copy_is_shown(batch):
    copies = [copy_of(A, n) for n in range(3)]
    results = Feed().add([*copies, *({"deleted": True, "url": each["url"]} for each in copies[:2])], batch)
    assert [url for _, url, *_ in consume(results)[0]] == [copies[2]["url"]]


@pytest.mark.parametrize("ids", [("n1", "n2"), (None, None)])
def test_notices_on_a_list_page_that_differ_only_in_a_number_are_two(ids):
    notices = [
        {"id": id, "url": "https://town.example/alerts", "title": f"Tram {n} diverted", "published_at": at(1)}
        | {"body": f"Tram {n} runs by way of the harbour until Friday, while the bridge is painted."}
        for id, n in zip(ids, (3, 11), strict=True)
    ]
    assert shown(Feed().add(notices)) == texts(*notices)


def test_the_withdrawal_of_an_unknown_item_on_a_list_page_takes_no_other():
    link = {"url": "https://town.example/notices"}
    assert shown(Feed().add([A | link, link | {"deleted": True, "id": "another"}])) == texts(A)


@pytest.mark.parametrize("hour", ["09:00", "09:30"])
def test_an_older_version_at_a_round_time_replaces_nothing(hour):
    newer, older = (
        A | {"body": f"{A['body']}\n{n}명이 숨졌다.", "published_at": f"2025-05-12T{time}:00+09:00"}
        for n, time in ((7, "14:20"), (2, hour))
    )
    assert shown(Feed().add([newer, older])) == texts(newer)


@pytest.mark.parametrize(("language", "title"), [("en", "Story withdrawn"), ("ko", "알립니다"), ("zh", "撤稿说明")])
def test_a_retraction_under_another_headline_is_a_revision(language, title):
    old_title, body, [notice, _] = REPORTS[language]
    link = {"url": "https://paper.example/news/5"}
    results = Feed().add([link | {"title": old_title, "body": body}, link | {"title": title, "body": notice}])
    assert shown(results) == [(title, notice)]


def test_a_dated_withdrawal_covers_an_article_that_was_published_before_it_and_comes_later():
    gone = {"deleted": True, "url": A["url"], "updated_at": at(2)}
    assert shown(Feed().add([gone, A | {"published_at": at(1)}])) == []


def test_the_members_of_a_withdrawn_cluster_do_not_keep_two_of_them_apart():
    report = make_article(5, sentences=12)
    lines = report["body"].split("\n")
    short = [copy_of(report, n) | {"body": "\n".join(lines[:6] + lines[6 + n : 7 + n])} for n in range(6)]
    whole = copy_of(report, 7)
    events = Feed().add([report, *short, whole, {"deleted": True, "url": report["url"]}, whole, short[0]], 1)
    assert [event.verdict for event in events] == ["unique", *["duplicate"] * 7, "withdrawn", "unique", "duplicate"]
    assert len(shown(events)) == 1
