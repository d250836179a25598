# shellcheck shell=bash
# Installs what a Debian or Ubuntu machine lacks. The other scripts source this.

# Installs those of the named packages that are missing, with sudo unless this is root.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu: if a step fails, install the likes of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed)" -gt 0 ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # One dead repository fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq -o DPkg::Lock::Timeout=300 --no-install-recommends "${missing[@]}" >/dev/null
}

# Replaces a folder with the files of Debian 13's packages of these names, and of all that they need.
unpack_from_debian_13() (
  # shellcheck disable=SC2016 # apt fills it in.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [ -n "$mirror" ] || { echo "This needs Debian, after apt-get update." >&2 && exit 1; }
  rm -rf "$1" && mkdir -p "$1"/apt/{lists,archives}/partial && cd "$1/apt" || exit
  echo "deb $mirror trixie main" >sources.list
  : >status
  apt=(-qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State=$PWD"
    -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${apt[@]}" update
  apt-get "${apt[@]}" install --download-only --no-install-recommends "${@:2}"
  for deb in archives/*.deb; do dpkg-deb --extract "$deb" "$1"; done
  rm -r "$1/apt"
)

# Stops with advice unless there is a Rust new enough for Cargo.toml.
need_rust() {
  local least have
  command -v cargo >/dev/null || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml")
  have=$(cargo --version 2>/dev/null | cut -d' ' -f2) || true
  if ! printf '%s\n' "$least" "$have" | sort --check=quiet --version-sort; then
    echo "claro needs Rust $least or later, and this machine has ${have:-none}." >&2
    echo "Install it from https://rustup.rs, or run: rustup update stable" >&2
    exit 1
  fi
}

# Installs Python packages into the project's own environment, or the one that `environment` names, and sets `python` to its interpreter.
need_python() {
  local folder
  folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/target/${environment:-python}
  python=$folder/bin/python
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  [ -x "$python" ] || python3 -m venv "$folder"
  "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# shellcheck disable=SC2034 # The scripts that source this use them.
{
  # A linker, and a C++ compiler for meshoptimizer.
  to_build=(gcc g++ libc6-dev)
  opencl_loader=(ocl-icd-libopencl1)
  cpu_driver=(pocl-opencl-icd)
  # winit and glutin load these when the window opens.
  for_x11=(libgl1 libgl1-mesa-dri libglx-mesa0 libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)
  to_drive_x11=(xvfb xkb-data x11-xkb-utils xdotool)
  for_wayland=(libegl1 libegl-mesa0 libgl1-mesa-dri libwayland-client0 libwayland-egl1 libxkbcommon0)
}
