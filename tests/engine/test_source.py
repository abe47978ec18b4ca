"""The search for the nearest match, against trying every line."""

from random import Random

import pytest

from purepatch._source import Source
from purepatch.gnu._locate import nearest


def nearest_by_trying(lines, wanted, line, floor):
    found = [at for at in range(floor, len(lines)) if lines[at : at + len(wanted)] == wanted]
    return min(found, key=lambda at: (abs(at - max(line, floor)), -at), default=None)


@pytest.mark.parametrize("kinds", [3, 12, 400])
def test_nearest_counts_lines_however_long_they_are(kinds):
    rng = Random(kinds)
    pool = [f"{number}{'x' * rng.choice([0, 0, 5, 900])}\n" for number in range(kinds)]
    lines = rng.choices(pool, k=1500)
    # One source is searched until it has an index; a fresh one scans.
    worn = Source("".join(lines))
    for _ in range(150):
        start, line = rng.randrange(len(lines)), rng.randrange(len(lines))
        wanted = lines[start : start + rng.randint(1, 5)] + rng.choice([[], [], ["absent\n"]])
        floor = rng.choice([0, rng.randrange(len(lines))])
        expected = nearest_by_trying(lines, wanted, line, floor)
        for source in (worn, Source(worn.text)):
            assert nearest(source, "".join(wanted), line, floor) == expected
    assert worn._index
