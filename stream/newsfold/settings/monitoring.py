"""Settings for metrics, health, logs and the web page."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from newsfold.settings.fields import Group, require_between, setting


@dataclass(frozen=True, kw_only=True)
class Logs(Group):
    """Logs"""

    log_format: Literal["text", "json"] = setting("text", "Write logs as text, or as JSON Lines.")
    log_level: Literal["debug", "info", "warning", "error"] = setting("info", "The lowest level that is logged.")


@dataclass(frozen=True, kw_only=True)
class Monitoring(Logs):
    """Metrics and logs"""

    metrics_port: int | None = setting(None, "Serve /metrics, /healthz and /readyz on this port. 0 picks a free one.")
    metrics_host: str = setting("127.0.0.1", "The address that the metrics port listens on.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("metrics_port", self.metrics_port, 0, 65535)


@dataclass(frozen=True, kw_only=True)
class Serving(Group):
    """The web page and the API"""

    serve_host: str = setting(
        "127.0.0.1", "The address to listen on. Any address other than loopback needs a token.", flags=("--host",)
    )
    serve_port: int = setting(8750, "The port to listen on. 0 picks a free one.", flags=("--port",))
    serve_token: str | None = setting(
        None,
        "The token that every request needs. In a browser, enter it as the password.",
        flags=("--token",),
        secret=True,
    )
    serve_write_token: str | None = setting(
        None,
        "The token needed to post articles or make corrections. If only serve_token is set, these are turned off.",
        flags=("--write-token",),
        secret=True,
    )
    serve_data: Path | None = setting(
        None, "A file in which serve keeps what it has read, so that it restarts quickly."
    )
    serve_articles: int = setting(500_000, "How many of the newest articles the page lists and searches.")

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between("serve_port", self.serve_port, 0, 65535)
        require_between("serve_articles", self.serve_articles, 10, 10_000_000)
