"""Keeps secrets and terminal escape codes out of what is logged or shown."""

import re
from urllib.parse import unquote, unquote_plus

from newsfold.settings import Settings

_SECRET_OPTION = re.compile(r"password|passphrase|secret|\.pem$|jaas|oauthbearer\.config")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def redact(text: str, settings: Settings) -> str:
    for secret in sorted(_secrets(settings), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def printable(text: str) -> str:
    """Spell out control characters, so that a crawler's text can neither forge a line nor steer a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def _secrets(settings: Settings) -> set[str]:
    secrets = {value for name, value in settings.kafka_options.items() if _SECRET_OPTION.search(name)}
    for pattern in (r"://[^:]*:(.*)@", r"[?&]\w*password=([^&]*)"):  # not urlsplit: a malformed URL has a password too
        for password in re.findall(pattern, settings.redis):
            secrets |= {password, unquote(password), unquote_plus(password)}
    secrets.add(settings.serve_token or "")
    return secrets - {""}
