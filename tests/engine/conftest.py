import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.engine.outcomes", "tests.engine.trees")

from tests.engine.trees import Tree, lay_out, plain  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def disk(tmp_path):
    """Makes a tree in a directory. Its parent is the test's too, to play the outside."""
    return lambda files: Tree(lay_out(tmp_path / "root", files))


@pytest.fixture(params=["disk", "memory"])
def tree(request, disk):
    """Makes a tree of plain files, once on disk and once as a mapping."""
    return disk if request.param == "disk" else lambda files: Tree(plain(files))
