"""Packs the Blender extension and a wheel of claro into one zip."""

import argparse
import json
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
SYSTEMS = {"linux": "linux", "macosx": "macos", "win": "windows"}


def platform_of(tag: str) -> str:
    """Blender's name for a wheel's platform."""
    system = next(name for key, name in SYSTEMS.items() if key in tag)
    return f"{system}-{'arm64' if tag.endswith(('aarch64', 'arm64')) else 'x64'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="the zip is put beside it")
    wheel = parser.parse_args().wheel
    _, version, *_, tag = wheel.stem.split("-")
    added = {"version": version, "platforms": [platform_of(tag)], "wheels": [f"./wheels/{wheel.name}"]}
    manifest = (HERE / "blender/blender_manifest.toml").read_text() + "".join(f"{key} = {json.dumps(it)}\n" for key, it in added.items())
    path = wheel.with_name(f"claro-blender-{version}-{platform_of(tag)}.zip")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
        for file in sorted([*HERE.glob("blender/*.py"), *HERE.parent.glob("LICENSE-*")]):
            archive.write(file, file.name)
    print(path)


if __name__ == "__main__":
    main()
