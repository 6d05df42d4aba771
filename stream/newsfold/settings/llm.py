"""Settings of the language model that gives a second opinion on close calls."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from newsfold.errors import NewsfoldError
from newsfold.settings.fields import Group, exact_seconds, require_between, setting

_LONGEST_WAIT_SECONDS = 60
"""A worker that is silent for much longer looks dead to its health check and to Kafka."""


@dataclass(frozen=True, kw_only=True)
class Llm(Group):
    """A second opinion from a language model"""

    llm_url: str | None = setting(
        None, "Ask this server about close calls. It must speak OpenAI's chat completions.", secret=True
    )
    llm_model: str | None = setting(None, "The name of the model on that server.")
    llm_key: str | None = setting(None, "The server's API key, if it needs one.", secret=True)
    llm_wait: str = setting("5s", "The longest that a worker's batch waits for answers. Files wait for all.")
    llm_check: bool = setting(True, "Refuse a model that gets some plain made-up pairs wrong at the start.")
    llm_band: float = setting(1.0, "How far from the threshold a score may be and still be asked about, from 0 to 1.")
    llm_requests: int = setting(100, "The largest number of requests that are open at one time.")

    @property
    def llm_wait_seconds(self) -> float:
        try:
            return float(self.llm_wait)
        except ValueError:
            return exact_seconds("llm_wait", self.llm_wait)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.llm_wait_seconds <= _LONGEST_WAIT_SECONDS:
            raise NewsfoldError(f"llm_wait must be over 0s and at most {_LONGEST_WAIT_SECONDS}s, not {self.llm_wait}")
        require_between("llm_band", self.llm_band, 0, 1)
        require_between("llm_requests", self.llm_requests, 1, 1_000)
        if self.llm_url and not _is_base_url(self.llm_url):
            raise NewsfoldError("llm_url must look like http://127.0.0.1:11434/v1 or https://HOST/v1")
        if self.llm_url and not self.llm_model:
            raise NewsfoldError("llm_url needs llm_model, the name of the model on that server")
        if self.llm_key and not re.fullmatch(r"\s*[!-~]+\s*", self.llm_key):
            raise NewsfoldError("llm_key must be one word of ASCII letters, digits and punctuation")


def _is_base_url(url: str) -> bool:
    """A path can be added to its end."""
    try:
        parts = urlsplit(url)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_address and not re.search(r"[\s?#]", url)
