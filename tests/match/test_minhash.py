import numpy as np
from datasketch import MinHash

from newsfold.match.minhash import SCHEME, bands, minhashes


def test_a_batch_gets_the_signatures_that_datasketch_gives_each_set():
    members = np.random.default_rng(0).integers(0, 2**32, 50, np.uint32)
    first = np.array([0, 1, 20, 50])
    for number, signature in enumerate(minhashes(members, first, 16, seed=3)):
        sketch = MinHash(16, 3, hashfunc=int, scheme=SCHEME)
        sketch.update_batch(members[first[number] : first[number + 1]].tolist())
        assert signature.tolist() == sketch.hashvalues.tolist()


def test_sets_meet_in_as_many_bands_as_their_overlap_predicts_and_empty_ones_in_none():
    members = np.concatenate([np.arange(0, 300), np.arange(100, 400)]).astype(np.uint32)  # a Jaccard of a half
    ours, theirs, empty = bands(members, np.array([0, 300, 600, 600]), count=1000, rows=2, seed=1)
    assert abs((ours == theirs).mean() - 0.25) < 0.04
    assert not empty.any()
