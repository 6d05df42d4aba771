"""What an article says, apart from noise. It depends on no counts, so two crawls of one version give the same."""

from typing import NamedTuple

from newsfold.text.boilerplate import bare_text, is_caption
from newsfold.text.clean import Text
from newsfold.text.passage import LEAD


class News(NamedTuple):
    title: str
    body: str
    """Without its mark of a cut, so that the body of a teaser is the start of the whole one."""
    is_cut: bool
    """The body stops short: in mid-sentence, or at a mark such as an ellipsis."""
    is_whole: bool
    """A full report, and no caption, flash or teaser."""


def news_of(text: Text) -> News:
    bare = bare_text(text)
    is_cut = text.body.endswith("...") or bare.body[-1:].isalnum()
    is_long = len(bare.body) > 1.5 * LEAD[text.language] and not is_caption(bare.body)
    return News(bare.title, bare.body, is_cut, is_long and not text.body.endswith("..."))
