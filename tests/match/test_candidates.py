from collections import Counter

import numpy as np
import pytest

from newsfold.match.candidates import BUCKET_SIZE, CANDIDATES, Postings, choose_candidates


@pytest.mark.parametrize("seed", range(20))
def test_the_ranking_is_that_of_a_plain_count(seed):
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
