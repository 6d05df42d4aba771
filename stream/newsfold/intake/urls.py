"""When two URLs are one."""

import re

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


def canonical_url(url: str, *, keep_empty: bool = False) -> str:
    """The URL less its scheme, anchor, and tracking and empty parameters. It is for comparing, and cannot be opened."""
    url = url.strip()
    if scheme := _SCHEME.match(url):
        url = url[scheme.end() :]
    url, _, fragment = url.partition("#")
    url, _, query = url.partition("?")
    host, _, path = url.partition("/")
    canonical = f"{host.lower()}/{path}"
    pairs = _UNTRACKED.findall(f"&{query}")
    if parameters := [pair for pair in pairs if keep_empty or pair.find("=") != len(pair) - 1]:
        canonical += "?" + "&".join(sorted(parameters))
    if fragment.startswith(("/", "!")):  # the route of a single-page site
        canonical += "#" + fragment
    return canonical
