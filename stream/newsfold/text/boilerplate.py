"""Known kinds of text in a body that are the outlet's and not the news: bylines, captions, footers and paywalls."""

import re

from newsfold.text.clean import Text
from newsfold.text.language import Language
from newsfold.text.titles import headline_of

LONGEST_BODY = 12_000
_END = 2_000
_LONGEST_NOTICE = 300
_LONGEST_CAPTION = 200
_LONGEST_CUT = 40
_LONGEST_LINKS, _LEAST_REPORT = 600, 80
_LEAST_HEADLINE, _BEFORE_HEADLINE = 10, 60

_SENTENCE = re.compile(r"""[▶▷☞■◀ ]*+(?:[^.!?。\n▶▷☞■◀]++|\.(?=[0-9a-z]))++[.!?。]*+["'”’]?""")
LEADING_TAG = re.compile(r"^\[([^\[\]\d]{1,14})\]")
_STAMP = r"\d{4}[-./]\d\d?[-./]\d\d?\.? ?(?:오전|오후)? ?\d\d?:\d\d(?::\d\d)?"
_CUT_OFF = re.compile(r"[A-Za-z\d,.]*\.\.\.(?: ?\[\+\d+ chars\])?\s*$")
_KO_CREDIT = (
    r"[^\[\]()【】<>]{0,30}?(?:=|기자|특파원|뉴스|일보|경제|신문|앵커|리포트|사진|제공)[^\[\]()【】<>]{0,30}[\])】>]"
    r"(?: ?[가-힣 ]{2,16}(?:기자|특파원) ?=| ?=)?"
)
# In the Korean patterns every choice starts with a plain character, which lets `re` skip the rest of the text.
_BYLINES: dict[Language, re.Pattern[str]] = {
    "ko": re.compile(
        "|".join(
            [
                *(opening + _KO_CREDIT for opening in (r"\[", r"\(", "【", "<")),
                *(f"{label} ?:? ?{_STAMP}" for label in ("입력", "수정", "승인", "등록", "송고")),
                r"동영상 뉴스|기사내용 요약|조회 ?수? ?:? ?[\d,]+(?m:\s*$)",
            ]
        )
    ),
    "zh": re.compile(
        r"[(【\[][^()【】\[\]]{0,12}(?:记者|编辑|来源|原标题|通讯员|作者|责编)[^()【】\[\]]{0,60}[)】\]]|\(完\)"
        r"|(?m:^)[一-鿿]{2,12}\d{1,2}月\d{1,2}日[电讯] ?(?:\([^()]{1,20}\))?|本报讯"
        rf"|发布时间: ?{_STAMP}|{_STAMP} ?来源:(?: ?\S{{1,12}}(?!\S))?"
    ),
    "en": re.compile(
        r"(?m:^)(?:[A-Z][\w.]*,? ){1,5}(?:\d\d? )?\([A-Z][\w /.-]{1,20}\) ?[-–—]+|\b(?:Reuter|REUTER)S?\s*$"
        r"|\b\d\d? min(?:ute)? read\b|(?m:^)(?:Updated|Published|Posted)\b[^\n]{0,40}?\d:\d\d(?: ?[AaPp]\.?[Mm]\.?)?"
    ),
}
_LINK_HEADINGS: list[tuple[Language, str, str]] = [
    ("ko", "관련 ?(?:기사|뉴스)|많이 본 (?:기사|뉴스)|인기 ?기사|추천 ?기사", r"다\."),
    ("zh", "相关(?:阅读|新闻|报道|链接)|延伸阅读|推荐阅读|热门推荐", "。"),
    ("en", "Read [Mm]ore|READ MORE|Related(?: [Ss]tories| [Aa]rticles)?|RELATED|Most [Rr]ead", r"[a-z]\.(?:\s|$)"),
]
_OTHER_HEADLINES = {
    language: re.compile(rf"(?:{heading})[:\]】\s▶](?:(?!{full_stop}).)*+\Z", re.DOTALL)
    for language, heading, full_stop in _LINK_HEADINGS
}
"""A heading with no full sentence after it."""
_NOTICES: dict[Language, re.Pattern[str]] = {
    "ko": re.compile(
        r"ⓒ|©|☞|▶.*(?:관련 ?기사|가기|보기|구독|네이버|카카오톡|http)|@[a-z]"
        r"|Copyright|무단 ?(?:전재|복제)|재배포|인용보도|저작권은 |▷ ?(?:전화|카카오톡|뉴스홈)"
        r"|구독(?:하|해|신청| 신청)|제보(?:하기|받|를 기다|가 뉴스)|보내주시면"
        r"|채널 추가|영상(?:편집|취재) ?:|촬영기자|유료 ?회원 전용|로그인 ?(?:후|하시)|회원 ?전용 기사"
    ),
    "zh": re.compile(
        r"©|版权(?:所有|声明|归)|未经.{0,8}(?:授权|许可).{0,8}转载|责任编辑|免责声明|转载请|扫描?二维码|扫码关注|欢迎关注"
        r"|点击(?:进入|查看|下载|阅读)|专题链接|推荐阅读|原标题|返回搜狐|订阅后|登录后|[ \xa0]摄$"
    ),
    "en": re.compile(
        r"©|Copyright (?:\(c\) )?(?:\d{4}|[A-Z])|[Aa]ll [Rr]ights [Rr]eserved|may not be published|subscribers only"
        r"|Already a (?:subscriber|member)|Subscribe (?:now|to|for)|Sign (?:up for|in (?:or|to)) |your free trial"
        r"|[Ww]e use cookies|site uses cookies|[Ee]nable JavaScript|[Cc]lick here|CLICK HERE|Follow .{2,30} on Twitter"
        r"|appeared first on|Image \d+ of|contributed to this"
    ),
}
_CAPTION = re.compile(r"[고어려여져돼아] ?있다\.")
_AFTER_HEADLINE = re.compile(r"$|\s++(?![a-z])")
_LIST_FOLLOWS = re.compile(r"(?:다음|아래)[과와] 같")
_CREDIT = re.compile(r" ?(?:/|\d{4}\.|ⓒ|©|사진|연합뉴스|뉴스1|뉴시스|.{0,20}(?:기자|제공)\b)")


def news_sentences(text: Text, headline: str) -> list[str]:
    """The body's sentences, less those that match a known pattern. Of a huge body, the start and the end."""
    body = _without_headline(text.lines or text.body, headline)
    if len(body) > LONGEST_BODY:
        body = f"{body[: LONGEST_BODY - _END]}\n{body[-_END:]}"
    if cut_off := _CUT_OFF.search(body, max(len(body) - _LONGEST_CUT, 0)):  # half a figure is no changed figure
        body = body[: cut_off.start()]
    language = "en" if text.language == "other" else text.language
    body = _BYLINES[language].sub("\n", body)
    if language == "ko" and (tag := LEADING_TAG.match(body)):
        body = body[tag.end() :]
    links = _OTHER_HEADLINES[language].search(body, max(len(body) - _LONGEST_LINKS, _LEAST_REPORT))
    sentences: list[str] = _SENTENCE.findall(body[: links.start()] if links else body)
    is_notice = _NOTICES[language].search
    kept = [s for s in sentences if len(s) > _LONGEST_NOTICE or not is_notice(s)]
    return _without_caption(_without_links(kept)) if language == "ko" else kept


def bare_text(text: Text) -> Text:
    """The text without its known boilerplate."""
    headline = headline_of(text.title, text.source).text
    body = " ".join(" ".join(news_sentences(text, headline)).split())
    return text._replace(title=headline, body=body, lines="")


def is_caption(text: str) -> bool:
    """Korean captions are short and tell what someone is doing."""
    return len(text) < _LONGEST_CAPTION and bool(_CAPTION.search(text))


def _without_headline(body: str, headline: str) -> str:
    """Many pages print it again above the text, where it would pass for a lead that bears it out."""
    start = body.find(headline, 0, len(headline) + _BEFORE_HEADLINE) if len(headline) >= _LEAST_HEADLINE else -1
    if start >= 0 and not body[start - 1 : start].isalnum() and _AFTER_HEADLINE.match(body, start + len(headline)):
        return f"{body[:start]}\n{body[start + len(headline) :]}"
    return body


def _without_links(sentences: list[str]) -> list[str]:
    """Arrows after a report's last sentence are links. Elsewhere they mark a list's items or an interview's answers."""
    for number in reversed(range(len(sentences))):
        if "다." in sentences[number] and "▶" not in sentences[number]:
            if _LIST_FOLLOWS.search(sentences[number]):
                break
            return sentences[:number] + [each for each in sentences[number:] if "▶" not in each]
    return sentences


def _without_caption(sentences: list[str]) -> list[str]:
    """Drop a photo's caption from the top of a report. Where the caption is the whole article, it stays."""
    for number, sentence in enumerate(sentences[:5]):
        after = sentences[number + 1 :]
        if after and is_caption(sentence) and _CREDIT.match(after[0]) and sum(map(len, after)) > _LONGEST_CAPTION:
            return sentences[:number] + after[len(after[0]) < 25 :]
    return sentences
