# shellcheck shell=bash
# What the scripts in this directory share.

root=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

fail() {
  printf 'tfsift: %s\n' "$1" >&2
  exit 2
}

# The version of this copy of the source.
own_version() {
  awk -F '"' '/^version = / { print $2; exit }' "$root/Cargo.toml"
}

# The target of the release that runs on this system.
host_target() {
  local system
  system="$(uname -s) $(uname -m)"
  case $system in
    'Linux x86_64') echo x86_64-unknown-linux-musl ;;
    'Linux aarch64') echo aarch64-unknown-linux-musl ;;
    'Darwin x86_64') echo x86_64-apple-darwin ;;
    'Darwin arm64') echo aarch64-apple-darwin ;;
    # Windows on Arm emulates x86-64.
    MINGW* | MSYS* | CYGWIN*) echo x86_64-pc-windows-msvc ;;
    *) fail "there is no prebuilt binary for $system" ;;
  esac
}

# binary_name TARGET
binary_name() {
  if [[ $1 == *-windows-* ]]; then echo tfsift.exe; else echo tfsift; fi
}

# The SHA-256 of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}
