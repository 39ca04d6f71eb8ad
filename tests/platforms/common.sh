# shellcheck shell=bash
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# has FILE TEXT
has() {
    grep -qF -- "$2" "$1" || fail "$1 lacks \"$2\":" "$(cat "$1")"
}
