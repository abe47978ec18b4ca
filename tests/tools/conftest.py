import pytest


class Tree:
    """The same files as a directory or as a mapping, so that a test runs on both."""

    def __init__(self, root):
        self.root = root

    def holding(self, files):
        for path, content in files.items():
            if isinstance(self.root, dict):
                self.root[path] = content
            else:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(content.encode(errors="surrogateescape"))
        return self.root

    def files(self):
        if isinstance(self.root, dict):
            return dict(self.root)
        return {
            path.relative_to(self.root).as_posix(): str(path.read_bytes(), errors="surrogateescape")
            for path in self.root.rglob("*")
            if path.is_file()
        }


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "root").mkdir()
    return Tree(tmp_path / "root")


@pytest.fixture(params=["disk", "memory"])
def tree(request):
    return request.getfixturevalue("disk") if request.param == "disk" else Tree({})
