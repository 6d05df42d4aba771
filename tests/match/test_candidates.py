from collections import Counter

import numpy as np
import pytest

from newsfold.match import candidates
from newsfold.match.candidates import BUCKET_SIZE, CANDIDATES, Postings, choose_candidates


@pytest.mark.parametrize("seed", range(20))
def test_the_ranking_is_that_of_a_plain_count(seed, monkeypatch):
    monkeypatch.setattr(candidates, "_ROWS_AT_ONCE", 1 + 10 * seed)
    random = np.random.default_rng(seed)
    known, total = random.integers(0, 12), 12 + random.integers(0, 40)
    buckets = [random.choice(60, random.integers(0, 9), replace=False).tolist() for _ in range(total)]
    times = random.integers(0, 10, total)

    expected = []
    for new in range(known, total):
        votes = Counter()
        for bucket in buckets[new]:
            members = [each for each in range(new) if bucket in buckets[each] and abs(times[each] - times[new]) <= 6]
            assert len(members) <= BUCKET_SIZE
            votes.update({each: 4096 // len(members) for each in members})
        expected += [(new, each) for each in sorted(votes, key=lambda each: (-votes[each], -each))[:CANDIDATES]]

    def postings(articles):
        rows = np.array([(bucket, each) for each in articles for bucket in buckets[each]], np.intp).reshape(-1, 2)
        return Postings(rows[:, 0].astype(np.uint64), rows[:, 1], times[rows[:, 1]])

    new, earlier = choose_candidates(postings(range(known)), postings(range(known, total)), 6)
    assert list(zip(new.tolist(), earlier.tolist(), strict=True)) == expected


def test_a_bucket_that_is_full_in_several_slices_counts_for_less_than_one_that_is_full_once():
    buckets = np.repeat(np.array([1, 2], np.uint64), [BUCKET_SIZE, 3 * BUCKET_SIZE])
    indexed = Postings(buckets, np.arange(len(buckets)), np.zeros(len(buckets), np.int64))
    batch = Postings(np.array([1, 2], np.uint64), np.full(2, len(buckets)), np.zeros(2, np.int64))
    _, earlier = choose_candidates(indexed, batch, 6)
    assert len(earlier) == CANDIDATES and max(earlier) < BUCKET_SIZE
