#!/usr/bin/env bash
# The bundle runs where it is unpacked, with bash and coreutils alone, and its verdicts are true.
# usage: moved.sh DRIVER PACKING_COMMAND...
set -euo pipefail
driver=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${@:2}" --output "$scratch/bundle.tar.gz"
cd "$scratch"
(($(stat -c %s bundle.tar.gz) < 50000000))
bundle="$scratch/a folder"
mkdir "$bundle" path
tar -C "$bundle" --strip-components=1 -xf bundle.tar.gz
for tool in bash cat date dirname env mkdir realpath sleep tee timeout uname; do
    ln -s "$(type -P $tool)" path
done

fail() {
    printf '%s\n' "$1" "$said"
    tail -n 20 results/*.txt results/suites/*
    exit 1
}

# run STATUS ARGUMENT...
run() {
    local status=0
    rm -rf results
    said=$(env -i PATH="$scratch/path" VK_DRIVER_FILES="$driver" VK_SHADERBREAK_DISABLE=1 \
        "$bundle/run" --output results "${@:2}" 2>&1) || status=$?
    ((status == $1)) || fail "status $status, not $1, from: ${*:2}"
}

has() {
    tr -s ' ' <<<"$said" | grep -qE -e "$1" || fail "expected $1"
}

run 0 --driver "$driver" doctor printf types
has '^Device: SwiftShader'
has 'not a hardware run'
has '^\| doctor .* ok '
has '^\| printf \| [1-9][0-9]* \| 0 \| [0-9]+ \| 0 \| ok '
has '^- Skipped types/[a-z_]+: the device lacks a feature'
[[ $(tail -n 1 results/summary.txt) == PASSED ]] || fail "the summary has no verdict"
grep -qF "$bundle/tools/loader/" results/doctor.txt || fail "the doctor took another loader"

run 2 printf
has 'Found no GPU'
run 2 --driver "$driver" types
has 'NOTHING TESTED'
run 2 --driver "$driver" prinft
has 'No part is called prinft'

# A real failure, a suite that hangs, and one that leaves early with status 0.
cp "$bundle/shaders/plain.spv" "$bundle/shaders/printing.spv"
run 1 --driver "$driver" printf
has '^\| printf \| [0-9]+ \| [1-9].* FAILED'
has '^- FAILED printf/'
printf '#!/usr/bin/env bash\necho 1..3; echo ok 1 - first; %s\n' 'sleep 60' >"$bundle/bin/layer_fake_slow"
printf '#!/usr/bin/env bash\necho 1..3; echo ok 1 - first; %s\n' 'exit 0' >"$bundle/bin/layer_fake_short"
chmod +x "$bundle"/bin/layer_fake_*
run 1 --driver "$driver" --timeout=1 fake_slow
has '^\| fake_slow .* FAILED: out of time'
run 1 --driver "$driver" fake_short
has '^\| fake_short \| 1 \| 0 \| 0 \| 2 \| FAILED'
