"""docs/metrics.md is made from the code's list. To remake it: python -m tests.ops.test_metrics_page"""

import re

from dev import ROOT
from newsfold.ops import metrics

PAGE = ROOT / "docs/metrics.md"
LISTS = {
    "From each worker": metrics.FROM_WORKERS,
    "From `newsfold serve`": metrics.FROM_SERVE,
    "From both": metrics.FROM_BOTH,
}


def table(listed):
    rows = ["| Metric | Type | Meaning |", "|---|---|---|"]
    for metric in listed:
        labels = f"{{{','.join(metric.labels)}}}" if metric.labels else ""
        rows.append(f"| `{metric.name}{labels}` | {metric.kind} | {metric.help} |")
    return "\n".join(rows) + "\n"


def current_page():
    page = PAGE.read_text(encoding="utf-8")
    for heading, listed in LISTS.items():
        page, found = re.subn(rf"(## {heading}\n\n)(\|.*\n)*", rf"\g<1>{table(listed)}", page)
        assert found == 1, heading
    return page


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == current_page(), __doc__


def test_every_metric_is_in_one_list():
    defined = [value for value in vars(metrics).values() if isinstance(value, metrics.Metric)]
    assert sorted(defined) == sorted(metric for listed in LISTS.values() for metric in listed)


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
