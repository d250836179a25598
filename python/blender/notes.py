"""What could not be carried over, and the last error. The panel shows them."""

import traceback
from collections.abc import Callable

import claro

# Takes one sentence about the thing that is being read.
Note = Callable[[str], None]

# By the material, object or world that they are about. A render's thread replaces it whole.
latest: dict[str, list[str]] = {}
error = ""


def describe(cause: Exception) -> str:
    """Keeps an error for the panel, and gives its message."""
    global error
    error = str(cause)
    if not isinstance(cause, claro.Error | OSError):
        traceback.print_exception(cause)
        error = f"internal error: {cause!r}. Please report it"
    return f"claro: {error}"
