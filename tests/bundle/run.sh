#!/usr/bin/env bash
# The hardware bundle's ./run. It may use only bash and coreutils.
set -uo pipefail
shopt -s nullglob
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

usage() {
    cat <<'END'
usage: run [OPTION]... [PART]...
Runs the doctor, the Vulkan test suites and the benchmark on this machine's GPU.
  --driver MANIFEST  use this driver's .json file, even if its device is no GPU
  --output FOLDER    a new or empty folder for the results; by default ./results-DATE-TIME
  --timeout SECONDS  the limit for each part; by default 600, and 1800 for the benchmark
  --spin             also run the tests whose shaders spin, which can reset a GPU
A PART is doctor, bench, a suite such as hits, or a pattern such as 'shader_*'.
The exit status is 0 if nothing failed, 1 if something did, and 2 if nothing could be tested.
END
}

refuse() {
    printf '%s\n' "$@" >&2
    exit 2
}

read_options() {
    driver='' output=results-$(date +%Y%m%d-%H%M%S) limit='' spin=0 patterns=()
    while (($#)); do
        [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
        case $1 in
        --driver | --output | --timeout)
            [[ ${2:-} ]] || refuse "$1 needs a value."
            case $1 in
            --driver) driver=$2 ;;
            --output) output=$2 ;;
            --timeout) limit=$2 ;;
            esac
            shift
            ;;
        --spin) spin=1 ;;
        -h | --help) usage && exit ;;
        -*) refuse "There is no option $1." "$(usage)" ;;
        *) patterns+=("${1#layer[._]}") ;;
        esac
        shift
    done
    [[ $limit =~ ^([1-9][0-9]{0,5})?$ ]] || refuse "--timeout takes seconds, from 1 to 999999."
    [[ ! $driver || -f $driver ]] || refuse "There is no driver manifest $driver."
    local present=("$output"/*)
    ((${#present[@]} == 0)) || refuse "$output is not empty."
}

choose_parts() {
    local all=("$here"/bin/layer_*) part pattern
    local -A chosen=()
    all=(doctor "${all[@]##*/layer_}" bench)
    ((${#patterns[@]})) || patterns=('*')
    for pattern in "${patterns[@]}"; do
        local found=
        for part in "${all[@]}"; do
            # shellcheck disable=SC2053 # It is a pattern.
            [[ $part != $pattern ]] || chosen[$part]=1 found=1
        done
        [[ $found ]] || refuse "No part is called $pattern. The parts are: ${all[*]}"
    done
    parts=()
    for part in "${all[@]}"; do
        [[ ! ${chosen[$part]:-} ]] || parts+=("$part")
    done
}

# The preloaded path is relative, since it may have no space.
tools_load() (
    cd "$here" || exit
    LD_PRELOAD=tests/layers/below/lib/libVkLayer_khronos_validation.so tools/bin/glslang --version &&
        tools/bin/spirv-opt --version && tools/bin/spirv-as --version
)

choose_runtime() {
    local said
    [[ $here != *[:\;]* ]] || refuse "Search paths cannot hold $here. Move it to a path with no : or ;."
    said=$("$here/bin/shaderbreak" --version 2>&1) ||
        refuse "The programs do not start on this machine." "$(<"$here/VERSION")" "$said"
    runtime="the machine's"
    tools_load >/dev/null 2>&1 && return
    runtime="the bundle's, since the machine's is missing or too old"
    export LD_LIBRARY_PATH=$here/tools/c++${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    said=$(tools_load 2>&1) || refuse "The tools do not start on this machine." "$said"
}

# Sets $manifests to the drivers that the loader would find.
find_manifests() {
    local named=${VK_DRIVER_FILES:-${VK_ICD_FILENAMES:-}} entries entry
    local folders=${XDG_CONFIG_HOME:-${HOME:-}/.config}:${XDG_CONFIG_DIRS:-/etc/xdg}:/etc
    folders+=:${XDG_DATA_HOME:-${HOME:-}/.local/share}:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}
    IFS=: read -ra entries <<<"${named:-${folders//://vulkan/icd.d:}/vulkan/icd.d}"
    manifests=()
    for entry in "${entries[@]}"; do
        if [[ -f $entry ]]; then
            manifests+=("$entry")
        elif [[ -d $entry ]]; then
            manifests+=("$entry"/*.json)
        fi
    done
}

describe() {
    VK_DRIVER_FILES=$1 timeout --foreground --kill-after=5 60 "$here/bin/describe-device" 2>&1
}

# Takes a discrete GPU over another, and a CPU driver only if it is named.
choose_driver() {
    local manifest said rank best=0 tried=()
    if [[ $driver ]]; then
        device=$(describe "$driver") || refuse "$driver gives no device: $device"
        return
    fi
    for manifest in "${manifests[@]}"; do
        if said=$(describe "$manifest"); then
            said="Device: ${said#*Device: }"
        else
            said="no device"
        fi
        tried+=("  $manifest: ${said%%$'\n'*}")
        case $said in
        *"Kind: discrete GPU"*) rank=2 ;;
        *"Kind: "*" GPU"*) rank=1 ;;
        *) rank=0 ;;
        esac
        ((rank <= best)) || best=$rank driver=$manifest device=$said
    done
    ((best)) || refuse "Found no GPU. Name a driver with --driver. These were tried:" "${tried[@]:-  none}"
}

say() {
    printf '%s\n' "$@" | tee -a "$output/summary.txt" || refuse "Cannot write the summary."
}

row() {
    say "$(printf '| %-16s | %6s | %6s | %7s | %7s | %s |' "$@")"
}

# limited SECONDS LOG COMMAND... sets $verdict. In the background, so that a signal is seen at once.
limited() {
    local seconds=${limit:-$1} start=$SECONDS status
    timeout --kill-after=10 "$seconds" "${@:3}" >"$2" 2>&1 </dev/null &
    running=$!
    wait "$running" 2>/dev/null
    status=$? running=
    if ((status == 0 || status == 77)); then # 77 is a suite with skips, which are counted apart
        verdict=ok
    elif ((status == 124 || (status == 137 && SECONDS - start >= seconds))); then
        verdict="FAILED: out of time after $seconds s"
    else
        verdict="FAILED: status $status"
    fi
}

interrupt() {
    [[ ! $running ]] || kill "$running"
    say "" "INTERRUPTED"
    exit 130
}

run_suite() {
    local log=$output/suites/$1.txt line reason='' planned=0 passed=0 failed=0 skipped=0
    limited 600 "$log" "$here/bin/layer_$1"
    while IFS= read -r line; do
        case $line in
        1..*) planned=${line#1..} ;;
        "# skipping: "*) reason=${line#*: } ;;
        "ok "*"# SKIP"* | "not ok "*"# SKIP"*)
            skipped=$((skipped + 1)) notes+=("- Skipped $1/${line##* }: $reason")
            ;;
        "ok "*) passed=$((passed + 1)) ;;
        "not ok "*)
            line=${line#* - }
            failed=$((failed + 1)) notes+=("- FAILED $1/${line%% *}")
            ;;
        esac
    done <"$log"
    local unfinished=$((planned - passed - failed - skipped))
    ((unfinished >= 0)) || unfinished=0
    if [[ $verdict == ok ]] && ((planned == 0 || failed || unfinished)); then
        verdict="FAILED: the results are incomplete"
    fi
    row "$1" $passed $failed $skipped $unfinished "$verdict"
    totals=($((totals[0] + passed)) $((totals[1] + failed)) $((totals[2] + skipped))
        $((totals[3] + unfinished)))
    ((passed == 0)) || tested=1
}

run_part() {
    case $1 in
    doctor)
        limited 600 "$output/doctor.txt" env XDG_DATA_DIRS="$here/share" VK_DRIVER_FILES="$driver" \
            LD_LIBRARY_PATH="$here/tools/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
            "$here/bin/shaderbreak" doctor
        ;;
    bench) limited 1800 "$output/bench.txt" "$here/bin/shaderbreak-bench" ;;
    *)
        run_suite "$1"
        return
        ;;
    esac
    tested=1
    row "$1" "" "" "" "" "$verdict"
}

read_options "$@"
choose_parts
find_manifests
unset "${!VK_@}" "${!SHADERBREAK_@}" "${!CMOCKA_@}"
choose_runtime
choose_driver
driver=$(realpath --no-symlinks "$driver")
export SHADERBREAK_TEST_DRIVER=$driver SHADERBREAK_TEST_SPIN=$spin CMOCKA_MESSAGE_OUTPUT=TAP
mkdir -p -- "$output/suites" || refuse "Name a folder for the results with --output."
output=$(realpath -- "$output")

running='' failures=() notes=() totals=(0 0 0 0) tested=0
trap interrupt INT TERM HUP
say "$(<"$here/VERSION")" "Date: $(date -u '+%F %R') UTC" "System: $(uname -srm)" \
    "C++ runtime: $runtime" "Manifest: $driver" "$device"
[[ $device == *"Kind: "*" GPU"* ]] || say "This device is no GPU, so this is not a hardware run."
say ""
row Part Passed Failed Skipped "Not run" Verdict
say "|---|--:|--:|--:|--:|---|"
for part in "${parts[@]}"; do
    run_part "$part"
    [[ $verdict == ok ]] || failures+=("$part")
done
row "All suites" "${totals[@]}" ""
((${#notes[@]} == 0)) || say "" "${notes[@]}"
[[ ! -f $output/bench.txt ]] || say "" "$(<"$output/bench.txt")"
echo "The results are in $output."
if ((${#failures[@]})); then
    say "" "FAILED: ${failures[*]}"
    exit 1
elif ((!tested)); then
    say "" "NOTHING TESTED: every test was skipped"
    exit 2
fi
say "" "PASSED"
