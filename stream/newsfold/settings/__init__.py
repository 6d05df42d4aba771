"""Every setting, as plain data. `settings.load` reads them from flags, variables and the file."""

from dataclasses import dataclass

from newsfold.settings.judging import Judging
from newsfold.settings.llm import Llm
from newsfold.settings.methods import Methods
from newsfold.settings.monitoring import Logs, Monitoring, Serving
from newsfold.settings.reading import Reading
from newsfold.settings.scoring import Scoring
from newsfold.settings.servers import Servers

__all__ = ["Judging", "Llm", "Logs", "Methods", "Monitoring", "Reading", "Scoring", "Servers", "Serving", "Settings"]


@dataclass(frozen=True, kw_only=True)
class Settings(Judging, Scoring, Llm, Methods, Reading, Servers, Monitoring, Serving):
    """All of newsfold's settings. Making one reads neither the environment nor a file."""
