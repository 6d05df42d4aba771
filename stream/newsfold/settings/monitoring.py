"""Settings for metrics, health and logs."""

from dataclasses import dataclass

from newsfold.settings.fields import Group, setting


@dataclass(frozen=True, kw_only=True)
class Monitoring(Group):
    """Metrics and logs"""

    metrics_port: int | None = setting(None, "Serve /metrics, /healthz and /readyz here. 0 picks a free port.")
