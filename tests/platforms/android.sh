#!/usr/bin/env bash
# android.sh LIBRARY MANIFEST DEMO DRIVER: the layer as linked for Android, on this machine.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
library=$1 manifest=$2 demo=$3 driver=$4

diff <(nm -D --defined-only --format=just-symbols "$library" | sort) \
    <(printf '%s\n' vkEnumerate{Device,Instance}{Extension,Layer}Properties \
        vkGet{Device,Instance}ProcAddr)
alignments=$(readelf -lW "$library" | awk '$1 == "LOAD" { print $NF }' | sort -u)
[[ $alignments == 0x4000 ]] || fail "Segments are aligned to $alignments, not to 16 KB."

# With nothing to negotiate with, the desktop's loader uses the exports that Android's does.
sed -E "s|(\"library_path\" ?:).*|\1 \"$library\",|" "$manifest" >layer.json
export VK_LAYER_PATH=$scratch VK_INSTANCE_LAYERS=VK_LAYER_NSDI_shaderbreak XDG_DATA_DIRS=$scratch
export VK_DRIVER_FILES=$driver VK_ICD_FILENAMES=$driver FAKE_LOGCAT=$scratch/logcat

FAKE_PROPERTIES="" "$demo" >output
[[ ! -e logcat ]] || fail "What a messenger took went to logcat too."
FAKE_PROPERTIES="debug.vulkan.shaderbreak.stderr=always debug.vulkan.shaderbreak.log=hits.jsonl" \
    "$demo" >output 2>errors
has logcat "<5 shaderbreak particles.comp:"
has logcat 777
has hits.jsonl '"hit"'
! grep particles.comp errors || fail "The hit went to stderr."
