"""How much input is accepted."""

MIB = 1 << 20
MAX_PATCH_SIZE = 128 * MIB
MAX_FILE_SIZE = 512 * MIB
MAX_FILES = 100_000

PATCH_TOO_LARGE = f"the patch is over the limit of {MAX_PATCH_SIZE // MIB} MiB"
FILE_TOO_LARGE = f"the file is over the limit of {MAX_FILE_SIZE // MIB} MiB"
TOO_MANY_FILES = f"the patch is over the limit of {MAX_FILES:,} files"
