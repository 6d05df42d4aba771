"""Logs on standard error: readable lines, or JSON on request."""

import json
import logging
from datetime import UTC, datetime

from newsfold.printing import printable
from newsfold.settings import Settings
from newsfold.settings.redaction import redact


def configure_logging(settings: Settings) -> None:
    """Send every log line, other libraries' and Python's warnings included, through one redacting formatter."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(settings))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    logging.getLogger("newsfold").setLevel(level)
    logging.captureWarnings(True)


class _Formatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        message = redact(record.getMessage(), self._settings)
        traceback = redact(self.formatException(record.exc_info), self._settings) if record.exc_info else ""
        if self._settings.log_format == "json":
            entry = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
            if traceback:
                entry["traceback"] = traceback
            return json.dumps(entry)
        lines = [f"{time} {record.levelname:<7} {message}", *(f"    {line}" for line in traceback.splitlines())]
        return "\n".join(printable(line) for line in lines)
