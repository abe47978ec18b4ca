"""Which shell commands in a log may have changed a file."""

import pytest

from conformance.logs.shell import Shell

TOUCHING = r"""
sed -i 's/a/b/' src/a.py
cd src && perl -pi -e 's/a/b/' a.py
echo x >>/w/src/a.py
cat > src/a.py <<'EOF'\nit's new\nEOF
printf x | tee src/a.py
python - <<EOF\nopen('src/a.py', 'w').write('')\nEOF
python3 -c "Path('src/a.py').write_text('')"
cat > /tmp/fix.py <<EOF\nopen('src/a.py', 'w')\nEOF\npython /tmp/fix.py
bash -lc 'mv /tmp/a.py src/'
cp src/a.py.bak src/a.py
sed -i s/a/b/ src/*.py
for f in src/a.py b.py; do sed -i s/a/b/ "$f"; done
grep -rl x . | xargs sed -i s/a/b/
find . -name '*.py' -exec black {} \;
rm -rf src
python -m black src
uv run ruff check --fix
make format
git checkout -- src/a.py
git checkout main
git -C /w reset --hard
git stash
git apply fix.diff
patch -p1 < fix.diff
some-tool src/a.py
patch -p2 <<EOF\n--- x/y/src/a.py\n+++ x/y/src/a.py\nEOF
git apply unseen.diff <<EOF\n--- a/b.py\n+++ b/b.py\nEOF
apply_patch <<EOF\n*** Update File: b.py\n*** Move to: src/a.py\nEOF
tar -xzf old.tgz
conda run -n py39 black src
uv run --with black black src
awk -i inplace 1 src/a.py
perl -pi -e s/a/b/ src/a.py
python -c "import json; json.dump(1, open(str('src/a.py'), 'w'))"
"""
HARMLESS = r"""
sed -n '1,200p' src/a.py 2>/dev/null
nl -ba src/a.py | sed -n '5,9p' > /tmp/out 2>&1
rg -n "x > y" src/a.py
PYTHONPATH=. timeout 60 python -m pytest src/a.py
python src/a.py
python - <<'EOF'\nprint(open('src/a.py').read())\nEOF
find . -name '*.py' | xargs grep -n x
find . -name '*.pyc' -delete
cp src/a.py /tmp/saved.py
sed -i s/a/b/ other/a.py
rm -rf build
black --check .
ruff check src
npm test
pip install -e .
git diff -- src/a.py && git add . && git commit -m "Fix src/a.py"
git checkout -b fix
applypatch <<'EOF'\n*** Begin Patch\n*** Update File: src/b.py\nEOF
cat > x.diff <<EOF\n--- a/b.py\n+++ b/b.py\nEOF\ngit apply x.diff
patch --dry-run -p1 < fix.diff
command -v black
grep -rn inplace .
grep -n ">>>" src/a.py
rg -n -- --write src/a.py
pytest --fixtures
tar -tzf old.tgz
conda run -n py39 python -m pytest src/a.py
uv run --with numpy pytest src/a.py
perl -Mstrict -ne print src/a.py
python -c "print(open('src/a.py').read().count('a'))"
git stash && pytest; git stash pop
"""


@pytest.mark.parametrize("line", (TOUCHING + HARMLESS[1:]).strip().split("\n"))
def test_which_commands_may_change_a_file(line):
    reach = Shell().reach(line.replace("\\n", "\n"))
    assert reach.covers("/w/src/a.py") == (f"\n{line}\n" in TOUCHING)
