"""nulls.py HEADER LIBRARY: every function of the header is exported, and survives arguments that are all zero."""

import ctypes
import re
import sys

OK, INVALID = 0, 1
library = ctypes.CDLL(sys.argv[2])
library.ashfx_error_message.restype = ctypes.c_char_p
with open(sys.argv[1], encoding="utf-8") as header:
    names = re.findall(r"^AshfxStatus (ashfx_\w+)\(", header.read(), re.MULTILINE)
assert len(names) > 100

for name in names:
    # These fill every register and stack slot that any of the functions reads.
    status = getattr(library, name)(*[ctypes.c_size_t(0)] * 24, *[ctypes.c_double(0)] * 8)
    message = library.ashfx_error_message().decode()
    if name.endswith("_destroy"):
        assert status == OK, f"{name}: {message}"
    else:
        assert status == INVALID and "null" in message, f"{name}: {status}, {message}"
