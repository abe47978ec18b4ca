"""The command lines to try: those of real callers, and random ones that use every flag."""

from __future__ import annotations

from random import Random

from .trial import PATCH_FILE

CALLERS = {
    "quilt-push": "-p1 --backup --prefix=.pc/name/ -f -r rejects",
    "quilt-push-quiet": "-p1 --backup --prefix=.pc/name/ -f -r rejects -s -F1",
    "quilt-pop": "-d ../tree -p1 --no-backup-if-mismatch -f",
    "dpkg-quilt": "-t -F 0 -N -p1 -u -V never -E -b -B .pc/name/ --reject-file=-",
    "dpkg-1.0": "-t -F 0 -N -p1 -u -V never -b -z .dpkg-orig",
    "rpm": "--no-backup-if-mismatch -f -p1 --fuzz=0",
    "rpm-backup": "--no-backup-if-mismatch -f -p1 -b --suffix .fix --fuzz=0 -d . -E -Z",
    "rpm-output": "--no-backup-if-mismatch -f -p1 --fuzz=0 -o result -R",
    "rpm-autosetup": "-p1 -s --fuzz=0 --no-backup-if-mismatch -f",
    "conda-check": f"--no-backup-if-mismatch --batch -Np1 -i {PATCH_FILE} --binary --dry-run",
    "conda": f"--no-backup-if-mismatch --batch -Np1 -i {PATCH_FILE} --binary",
    "homebrew-check": "-g 0 -f -p1 --dry-run",
    "homebrew": "-g 0 -f -p1",
    "nix": "-p1",
    "buildroot": "-g0 -p1 --no-backup-if-mismatch -d ../tree -t -N",
    "buildroot-quiet": "-F0 -g0 -p1 --no-backup-if-mismatch -d ../tree -t -N -s",
    "yocto": f"--no-backup-if-mismatch -p 1 -i {PATCH_FILE}",
    "swe-bench": f"--batch --forward --fuzz=5 -p1 -i {PATCH_FILE}",
}

TIME_FLAGS = ("-Z", "-T", "--set-utc", "--set-time")
# How often one of a group is used, and the group.
_CHOICES = (
    (0.95, ("-p1",) * 12 + ("--strip=1", "--str 1", "-p0", "-p2")),
    (0.6, ("-f", "-t", "-N", "--force", "--batch", "--forw", "-tN", "-fN", "-ft")),
    (0.25, ("-R", "--reverse", "--rev")),
    (0.5, ("--verbose", "--verb", "--verbose", "-s", "--quiet", "--silent")),
    (0.3, ("-F0", "-F 1", "--fuzz=3", "-F9")),
    (0.15, ("-l", "--ignore-whitespace")),
    (0.15, ("-E", "--remove-empty-files")),
    (0.3, ("-b", "--backup", "--backup-if-mismatch", "--no-backup-if-mismatch", "--no-b")),
    (0.2, ("-B old/", "-bBold-", "-Y .old/", "--basename-prefix=_", "-z .bak", "-bz~ -B x/")),
    (0.15, ("-V numbered", "-Vt", "--version-control=simple", "-V ex", "-V none")),
    (0.15, ("-r all.rej", "-r -", "--reject-file=/dev/null")),
    (0.2, ("--reject-format=context", "--reject-format=unified")),
    (0.08, ("-o result", "--output=-")),
    (0.15, TIME_FLAGS),
    (0.1, ("--binary",)),
    (0.08, ("--posix", "--follow-symlinks", "-DNAME", "--ifdef=NAME")),
    (0.1, ("--dry-run", "--dry")),
    (0.1, ("--quoting-style=c", "--quoting-style=literal", "--quoting-style=shell-always")),
    (0.1, (f"-i {PATCH_FILE}", "--input=-", "--directory=../tree", "--get=0")),
)
_MISUSES = (
    *("--nonesuch", "--nonesuch=1", "-q", "-sq", "-:", "-", "--", "---", "--=x", "f", "g", "f g h"),
    *("-p", "--strip", "-B", "--output", "-px", "-p-1", "-p+1", "-p1x", "-F", "-F-2", "--fuzz="),
    *("--re", "--re=3", "--b", "--ver", "--no", "--s", "--q", "--dry-run=1", "--forc=", "-gx"),
    *("-Vx", "-Vn", "-V nu", "--no-backup-if-mismatch", "--quoting-style=x", "--quoting-style=sh"),
    *("--reject-format=u", "--reject-format=ed", "--read-only=w", "--merge=x", "--merge=", "-m"),
    *("--suffix=", "--prefix=", "--basename-prefix=", "-d nowhere", "-d f", "-i nowhere", "-i ."),
    *("-o nowhere/f", "-o .", "-r nowhere/f -R -f", f"-b .old f {PATCH_FILE}", "-p1", "it's"),
)
_VARIABLES = (
    ("SIMPLE_BACKUP_SUFFIX", ".old"),
    ("VERSION_CONTROL", "numbered"),
    ("PATCH_VERSION_CONTROL", "t"),
    ("QUOTING_STYLE", "escape"),
    ("POSIXLY_CORRECT", ""),
)


def random_flags(rng: Random) -> list[str]:
    chosen = [rng.choice(group) for share, group in _CHOICES if rng.random() < share]
    rng.shuffle(chosen)
    return " ".join(chosen).split()


def misuse(rng: Random) -> list[str]:
    """A command line with mistakes in it, though perhaps harmless ones."""
    return " ".join(rng.choices(_MISUSES, k=rng.randint(1, 3))).split()


def random_environment(rng: Random) -> dict[str, str]:
    return dict(pair for pair in _VARIABLES if rng.random() < 0.04)
