# shellcheck shell=bash disable=SC2034
# What the scripts of this folder share. It is sourced with the build folder as $1, and leaves the
# script in a scratch folder.
set -euo pipefail
shopt -s inherit_errexit

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

[[ -f ${1:-}/tests/programs/main-driver ]] || fail "Give a build folder that has the tests."
build=$(realpath "$1")
layers=$build/tests/layers
main_driver=${SHADERBREAK_TEST_DRIVER:-$(<"$build/tests/programs/main-driver")}
system_driver=${SHADERBREAK_TEST_DRIVER:-$(<"$build/tests/programs/system-driver")}
subject=$build/bin/capture-subject
asserting=$build/shaders/assert.spv
ours=VK_LAYER_NSDI_shaderbreak
validation=VK_LAYER_KHRONOS_validation
gfxreconstruct=VK_LAYER_LUNARG_gfxreconstruct

scratch=$(mktemp -d)
trap '[[ -z ${x_server:-} ]] || kill "$x_server"; rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p tools/vulkan/{explicit,implicit}_layer.d

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || fail "$program is not installed."
    done
}

# borrow_layer KIND FILE makes one of the system's layers visible. No other is.
borrow_layer() {
    cp "/usr/share/vulkan/$1_layer.d/$2" "tools/vulkan/$1_layer.d/"
}

start_x_server() {
    need Xvfb
    mkfifo display-number
    Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp -noreset 3>display-number &>xvfb.txt &
    x_server=$!
    read -r display <display-number || fail "Xvfb did not start:" "$(<xvfb.txt)"
    display=:$display
}

# isolated [NAME=VALUE]... COMMAND... runs it with the SDK's loader and nothing of the user's own
# set-up. The layer logs to log.jsonl. The validation layer prints, since each new instance would
# empty a file.
isolated() {
    : >log.jsonl
    timeout 120 env -i PATH="$PATH" HOME="$scratch" TMPDIR="$scratch" DISPLAY="${display:-}" \
        LD_LIBRARY_PATH="$layers/runtime:$build/tests/programs/loader" \
        XDG_DATA_DIRS="$layers/new/share:$layers/below/share:$scratch/tools" \
        XDG_CONFIG_DIRS="$scratch" VK_DRIVER_FILES="$main_driver" \
        VK_SHADERBREAK_LOG="$scratch/log.jsonl" \
        VK_KHRONOS_VALIDATION_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG \
        VK_KHRONOS_VALIDATION_REPORT_FLAGS=error,warn \
        VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false \
        GFXRECON_CAPTURE_FILE="$scratch/capture.gfxr" GFXRECON_CAPTURE_FILE_TIMESTAMP=false \
        GFXRECON_LOG_LEVEL=warning "$@"
}

# The same, but it must succeed, and what it prints goes to said.txt.
run() {
    isolated "$@" &>said.txt || fail "Status $? from: $*" "$(<said.txt)"
}

validation_ids() {
    sed -n 's/.*Validation [A-Za-z ]*: \[ \([^ ]*\) \].*/\1/p' said.txt | sort -u
}

# has FILE TEXT, and lacks FILE TEXT.
has() {
    grep -qF -- "$2" "$1" || fail "Line ${BASH_LINENO[0]}: no '$2' in $1:" "$(head -c 4000 "$1")"
}

lacks() {
    [[ -f $1 ]] || fail "Line ${BASH_LINENO[0]}: there is no $1"
    ! grep -F -- "$2" "$1" || fail "Line ${BASH_LINENO[0]}: '$2' is in $1"
}

check() {
    "$@" || fail "Line ${BASH_LINENO[0]}: not true: $*"
}
