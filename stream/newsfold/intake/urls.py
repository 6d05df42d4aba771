"""When two URLs are one, and what else a URL says about its page."""

import re
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

_SCHEME = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_UNTRACKED = re.compile(
    r"""& (?! (?: utm_\w+ | fbclid | gclid | dclid | gbraid | wbraid | msclkid | yclid | twclid | ttclid | igshid | _ga
                | _gl | mc_cid | mc_eid | ref(?!=[^&]*\d) | ref_src | referrer | cmpid | ocid | ncid | smid | spm | scm
                | wfr | ntype | n_media | n_query | napm | kakao_from
              ) (?:[=&]|$)
          ) ([^&]+)""",
    re.IGNORECASE | re.VERBOSE,
)
"""A `ref` such as `rss` says where the reader came from. With a digit in it, it may be the page's number."""
_ROUTE_STARTS = ("/", "!")  # of a fragment that is the route of a single-page site
_HOME_PATH = re.compile(
    r"""/* (?: [a-z]{2} (?:[-_][a-z]{2,4})? (?:/|$) )?
        (?: (?:index|default|main|home) (?:\.[a-z]{2,5})? /? )? (?: \#[/!]* )?""",
    re.IGNORECASE | re.VERBOSE,
)
"""Nothing but a language such as `/zh-cn/`, or a name that servers give their first page, such as `index.html`."""
_LIST_NAME = re.compile(r"(?:[a-z]*(?:s|list|board)|list[a-z]*)(?:\.[a-z]+)?")
"""A plural, such as /notices, or a list by its name."""
_ARTICLE_NAME = re.compile(r"\d|[-_].+[-_].+[-_]")
"""A number, or a headline of four words or more."""
_LONG_NUMBER = re.compile(r"\d{4}")
_REMEMBERED_URLS = 1024
"""Those of a batch, since several of its steps ask about each."""


@lru_cache(_REMEMBERED_URLS)
def canonical_url(url: str, *, keep_empty: bool = False) -> str:
    """The URL less its scheme, anchor, and tracking and empty parameters. It is for comparing, and cannot be opened."""
    url = url.strip()
    if scheme := _SCHEME.match(url):
        url = url[scheme.end() :]
    url, _, fragment = url.partition("#")
    url, _, query = url.partition("?")
    host, _, path = url.partition("/")
    canonical = f"{host.lower()}/{path}"
    pairs = _UNTRACKED.findall(f"&{query}") if query else []
    if parameters := [pair for pair in pairs if keep_empty or pair.find("=") != len(pair) - 1]:
        canonical += "?" + "&".join(sorted(parameters))
    if fragment.startswith(_ROUTE_STARTS):
        canonical += "#" + fragment
    return canonical


def anchor_of(url: str) -> str:
    """Gives the anchor that `canonical_url` leaves out, or "". Tracking and a text highlight are no anchor."""
    fragment = url.strip().partition("#")[2].partition(":~:")[0]
    if fragment.startswith(_ROUTE_STARTS):
        return ""
    return unquote("&".join(_UNTRACKED.findall(f"&{fragment}")))


def is_home_page(url: str) -> bool:
    """Tells a site's first page, whatever its anchor. A parameter such as `?p=12` makes it another page."""
    return _HOME_PATH.fullmatch(canonical_url(url).partition("/")[2]) is not None


def link_kind(url: str | None) -> Literal["article", "list", "unknown"]:
    """What the form of a link suggests that it leads to. This is weaker evidence than an id."""
    path, _, query = canonical_url(url or "").partition("/")[2].partition("?")
    name = path.rstrip("/").rpartition("/")[2].lower()
    if _LIST_NAME.fullmatch(name) and not _LONG_NUMBER.search(query):
        return "list"
    return "article" if _ARTICLE_NAME.search(name) and "list" not in name else "unknown"
