"""Times edits in the window, from the key or the mouse to the picture on screen. It needs an X display and xdotool.

All arguments are claro's command line, from the program on. The middle of its picture must show a part.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# The program for any edit compiles meanwhile.
COMPILE_SECONDS = 25
KEYS = {"hide": "h", "show": "shift+h", "duplicate": "ctrl+d", "remove": "Delete", "undo": "ctrl+z", "add a light": "shift+l"}


def xdotool(*words: object) -> None:
    subprocess.run(["xdotool", *map(str, words)], check=True)
    time.sleep(0.8)


class Window:
    def __init__(self, folder: Path) -> None:
        self.widgets, self.stats = folder / "widgets.json", folder / "stats.json"
        environment = os.environ | {"CLARO_WIDGETS": str(self.widgets), "CLARO_CONFIG_DIR": str(folder)}
        self.process = subprocess.Popen([*sys.argv[1:], "--stats", self.stats], env=environment)
        self.edits: list[str] = []
        xdotool("search", "--sync", "--name", "^claro.* spp", "windowfocus")

    def all(self) -> list[Any]:
        return list(json.loads(self.widgets.read_text()))

    def edges(self, name: str) -> list[int]:
        return list(max(it["edges"] for it in self.all() if it["name"] == name))

    def click(self, name: str, across: float = 0.5, down: float = 0.5) -> None:
        left, top, right, bottom = self.edges(name)
        xdotool("mousemove", int(left + across * (right - left)), int(top + down * (bottom - top)), "sleep", 0.1, "click", 1)

    def drag(self, edit: str, label: str) -> None:
        """Changes the first number beside a label, in one step."""
        _, top, right, bottom = self.edges(label)
        y = (top + bottom) // 2
        row = (it["edges"] for it in self.all() if it["role"] == "SpinButton" and it["edges"][1] <= y <= it["edges"][3])
        x = min(it[0] for it in row if it[0] >= right) + 10
        xdotool("mousemove", x, y, "sleep", 0.1, "mousedown", 1, "sleep", 0.1, "mousemove", x - 8, y, "sleep", 0.2, "mouseup", 1)
        self.edits.append(edit)

    def press(self, edit: str) -> None:
        xdotool("key", KEYS[edit])
        self.edits.append(edit)

    def close(self) -> list[float]:
        xdotool("key", "Escape")
        xdotool("key", "d")
        self.process.wait(30)
        return list(json.loads(self.stats.read_text())["edit_seconds"])


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    if not (shutil.which("xdotool") and os.environ.get("DISPLAY")):
        sys.exit("it needs xdotool, and an X display in DISPLAY")
    with tempfile.TemporaryDirectory() as folder:
        window = Window(Path(folder))
        try:
            window.click("The picture")
            time.sleep(COMPILE_SECONDS)
            for across, down in ((0.5, 0.5), (0.2, 0.6)):
                window.click("The picture", across, down)
                window.drag("first move", "Middle")
                window.drag("move", "Middle")
                window.click("Material")
                window.drag("material", "Roughness")
                window.click("Object")
                for edit in ("duplicate", "remove", "undo", "undo"):
                    window.press(edit)
                window.click("The picture", 1 - across, down + 0.3)
                for edit in ("hide", "show", "add a light", "undo"):
                    window.press(edit)
            seconds = window.close()
        finally:
            window.process.kill()
    if len(seconds) != len(window.edits):
        sys.exit(f"{len(window.edits)} edits were made, but {len(seconds)} reached the screen: {seconds}")
    for edit in dict.fromkeys(window.edits):
        print(f"{edit:12}", *(f"{1000 * it:.0f}" for name, it in zip(window.edits, seconds, strict=True) if name == edit), "ms")


if __name__ == "__main__":
    main()
