"""Keeps secrets out of what is logged or shown."""

import json
import re
from urllib.parse import unquote, unquote_plus

from newsfold.settings import Settings

_SECRET_OPTION = re.compile(r"password|passphrase|secret|\.pem$|jaas|oauthbearer\.config")


def redact(text: str, settings: Settings) -> str:
    for secret in sorted(_secrets(settings), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def _secrets(settings: Settings) -> set[str]:
    secrets = {value for name, value in settings.kafka_options.items() if _SECRET_OPTION.search(name)}
    urls = [settings.redis, settings.schema_registry or "", settings.llm_url or ""]
    for pattern in (r"://[^:]*:(.*)@", r"[?&]\w*password=([^&]*)"):  # not urlsplit: a malformed URL has a password too
        for password in (found for url in urls for found in re.findall(pattern, url)):
            secrets |= {password, unquote(password), unquote_plus(password)}
    secrets |= {settings.serve_token or "", settings.serve_write_token or "", (settings.llm_key or "").strip()}
    in_json = {json.dumps(secret, ensure_ascii=False)[1:-1] for secret in secrets}
    return (secrets | in_json) - {""}
