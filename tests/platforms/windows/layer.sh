#!/usr/bin/env bash
# layer.sh BUILD NATIVE_BUILD: the DLL under Wine, over the system's lavapipe. It needs a display.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../common.sh"
cp "$1"/bin/shaderbreak-demo.exe "$1"/lib/VkLayer_shaderbreak.dll "$2"/shaders/particles.spv .
drivers=(/usr/share/vulkan/icd.d/lvp_icd*.json)
export VK_ICD_FILENAMES=${drivers[0]} LC_ALL=C.UTF-8

# The lines of a report that hold the stack and the variables.
details() {
    tr -d '\r' <"$1" | grep '^  '
}

XDG_DATA_DIRS=$2/share VK_SHADERBREAK_ENABLE=1 "$2/bin/shaderbreak-demo" >native.txt
has native.txt 777
# Wine keeps VK_ variables to itself, and makes them from WINEVK_ ones.
WINEVK_SHADERBREAK_LOG=€.jsonl WINEVK_SHADERBREAK_STDERR=always \
    wine shaderbreak-demo.exe >out.txt 2>err.txt || fail "$(cat out.txt err.txt)"
diff <(details native.txt) <(details out.txt)
has err.txt particles.comp:
python3 -m json.tool --json-lines €.jsonl >log.txt
has log.txt '"hit"'

KEEP_RIGHTS=1 WINEVK_SHADERBREAK_LOG=elevated.jsonl wine shaderbreak-demo.exe >out.txt 2>&1
[[ ! -e elevated.jsonl ]] || fail "An elevated process took a path from the environment."
has out.txt "VK_SHADERBREAK_LOG is ignored"
! grep "is ignored" err.txt || fail "A plain process was taken for an elevated one."

! WINEVK_SHADERBREAK_DISABLE=1 wine shaderbreak-demo.exe >out.txt || fail "Disabled, it still reports."
has out.txt "No assert fired"

# A stripped shader finds its debug module, with settings from where Vulkan Configurator keeps them.
"$2/bin/shaderbreak" strip particles.spv -o particles.spv --symbols symbols
mkdir settings
echo 'nsdi_shaderbreak.symbols = .\symbols' >settings/vk_layer_settings.txt
key='HKCU\Software\Khronos\Vulkan\Settings'
wine reg add "$key" /f /t REG_DWORD /d 0 /v "Z:${scratch//\//\\}\\settings\\vk_layer_settings.txt"
wine shaderbreak-demo.exe >out.txt
wine reg delete "$key" /f
diff <(details native.txt) <(details out.txt)
wine shaderbreak-demo.exe >out.txt
! grep particles.comp: out.txt || fail "The position is known without the debug module."
