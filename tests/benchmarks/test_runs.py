from types import SimpleNamespace

from benchmarks.runs import Runs


def taken(*rates):
    waiting = iter(rates)
    runs = Runs(lambda: SimpleNamespace(rate=next(waiting)))
    for _ in rates:
        runs.take()
    return runs


def test_a_ratio_is_taken_within_each_round_so_that_drift_cancels():
    engine, stream = taken(1000, 500, 2000), taken(800, 400, 700)
    assert (engine.median.rate, stream.median.rate) == (1000, 700)
    assert stream.against(engine, lambda ours, theirs: ours.rate / theirs.rate) == 0.8
