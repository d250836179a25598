"""The progress bar of a render."""

import sys
import time

WIDTH = 30
# A render that is over sooner shows nothing.
DELAY = 0.5


class Bar:
    """One line of the standard error, which a terminal or a notebook rewrites."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.is_shown = False

    def __call__(self, fraction: float) -> None:
        seconds = time.monotonic() - self.began
        if seconds > DELAY:
            self.is_shown = True
            left = f"{seconds * (1 - fraction) / fraction:.0f} s left" if 0 < fraction < 1 else f"{seconds:.1f} s"
            print(f"\r[{'#' * int(WIDTH * fraction):{WIDTH}}] {fraction:4.0%}, {left:14}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.is_shown:
            print(file=sys.stderr)


def is_watched() -> bool:
    """Whether a person is likely to see a bar."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
