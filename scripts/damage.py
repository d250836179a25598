#!/usr/bin/env python3
"""Runs `claro info` on damaged copies of real files. Each must be read, or refused by name.

The damaged file may be the model, or a buffer, layer, material file or texture that it uses.
"""

import argparse
import collections
import functools
import io
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

MODELS = {".gltf", ".glb", ".obj", ".ply", ".stl", ".ron", ".3mf", ".fbx", ".usd", ".usda", ".usdc", ".usdz"}
MODELS |= {".xml", ".pbrt", ".gz", ".vdb", ".nvdb", ".vol"}
MAPS = {".hdr", ".exr"}
MEMORY = 4 << 30
SECONDS = 10
NUMBERS = b"0 -1 1e38 1e-40 1e999 nan inf 65535 2147483648 4294967295 99999999999999999999".split()
WORDS = [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\0", b"\0\0\xc0\x7f", b"\0\0\x80\x7f", b"\0\0\0\x10"]


def damage(whole: bytes, dice: random.Random) -> bytes:
    data = bytearray(whole)
    for _ in range(dice.choice([1, 1, 2, 8])):
        # Headers are at the start, and a blow there does most.
        at = dice.randrange(min(len(data), dice.choice([200, 4000, len(data)])) or 1)
        span = dice.choice([1, 7, 100, 5000])
        match dice.randrange(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + span]
            case 2:
                data[at:at] = data[at : at + span]
            case 3:
                data[at : at + span] = dice.randbytes(span)
            case 4:
                data[at & ~3 : (at & ~3) + 4] = dice.choice(WORDS)
            case 5:
                data[at : at + 1] = bytes(byte ^ 1 << dice.randrange(8) for byte in data[at : at + 1])
            case kind:
                if number := re.compile(rb"\d[\d.]*").search(data, at):
                    digits = bytes(dice.choices(b"0123456789", k=len(number[0])))
                    data[number.start() : number.end()] = digits if kind == 6 else dice.choice(NUMBERS)
    return bytes(data)


def damage_member(whole: bytes, dice: random.Random) -> bytes:
    """A sound archive with one damaged member, which no checksum gives away."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(packed, "w") as new:
        members = old.infolist()
        [victim] = dice.choices(members, [member.file_size for member in members])
        for member in members:
            data = old.read(member)
            new.writestr(member.filename, damage(data, dice) if member is victim else data)
    return packed.getvalue()


def info(claro: str, file: Path) -> subprocess.CompletedProcess[str]:
    flags: list[str | Path] = ["--environment", file] if file.suffix in MAPS else [file, "--environment", "none"]
    command: list[str | Path] = [claro, "info", "--json", *flags]
    return subprocess.run(command, check=False, capture_output=True, text=True, errors="replace", timeout=SECONDS)


def judge(claro: str, file: Path) -> str:
    try:
        result = info(claro, file)
    except subprocess.TimeoutExpired:
        return "FAULT: timed out"
    if "panicked" in result.stderr or result.returncode not in (0, 1):
        return f"FAULT: status {result.returncode}: {result.stderr[:300]}"
    if result.returncode == 1 and file.name not in result.stderr:
        return f"FAULT: no name in {result.stderr[:300]}"
    return "refused" if result.returncode else "read"


def run(claro: str, folders: list[Path], seed: int, numbers: range) -> list[tuple[str, float]]:
    """The verdict and the seconds for each of these numbered copies. A copy that shows a fault is kept."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for index, folder in enumerate(folders):
            shutil.copytree(folder, Path(scratch, str(index)), copy_function=shutil.copyfile)
        files = sorted(path for path in Path(scratch).rglob("*") if path.suffix.lower() in MODELS | MAPS)
        # A layer of materials has nothing to show by itself.
        used = {file: json.loads(said)["files"] for file in files if (said := info(claro, file).stdout)}
        files = list(used)
        for number in numbers:
            dice = random.Random(f"{seed} {number}")
            file = dice.choice(files)
            victim = dice.choice([file, Path(dice.choice(used[file]))])
            whole = victim.read_bytes()
            is_inside = whole.startswith(b"PK") and dice.random() < 0.75
            victim.write_bytes((damage_member if is_inside else damage)(whole, dice))
            start = time.monotonic()
            verdict = judge(claro, file)
            results.append((verdict.split(":")[0], time.monotonic() - start))
            if verdict.startswith("FAULT"):
                kept = shutil.copy(victim, f"damaged-{seed}-{number}-{victim.name}")
                print(f"{kept}, in place of {victim.relative_to(scratch)}: {verdict}", flush=True)
            victim.write_bytes(whole)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claro", type=os.path.abspath)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    shares = [range(job, args.copies, args.jobs) for job in range(args.jobs)]
    with multiprocessing.Pool(args.jobs) as pool:
        parts = pool.map(functools.partial(run, args.claro, args.folders, args.seed), shares)
    results = [result for part in parts for result in part]
    counts = collections.Counter(verdict for verdict, _ in results)
    print(f"{dict(counts)}; the slowest took {max(seconds for _, seconds in results):.1f} s")
    return 1 if counts["FAULT"] else 0


if __name__ == "__main__":
    sys.exit(main())
