"""How much input is accepted."""

MIB = 1 << 20
MAX_PATCH_SIZE = 128 * MIB
MAX_FILE_SIZE = 512 * MIB
MAX_FILES = 100_000
# A few lines can copy a file or inflate to one, so what they make in all has a limit too.
MAX_EXPANSION = 2048 * MIB

PATCH_TOO_LARGE = f"the patch is over the limit of {MAX_PATCH_SIZE // MIB} MiB"
FILE_TOO_LARGE = f"the file is over the limit of {MAX_FILE_SIZE // MIB} MiB"
TOO_MANY_FILES = f"the patch is over the limit of {MAX_FILES:,} files"
TOO_MUCH_EXPANSION = (
    f"the patch's copies and binary files are over the limit of {MAX_EXPANSION // MIB} MiB in all"
)
