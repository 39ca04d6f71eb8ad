#!/usr/bin/env bash
# wine.sh BUILD DRIVER COMMAND...: runs the command with a new Windows, whose Vulkan is that driver of
# this machine, under the stand-in for the loader or else the file $SHADERBREAK_WINDOWS_LOADER.
set -euo pipefail
# Wine takes its display and its driver from whichever of its programs starts first.
[[ ${HAS_OWN_DISPLAY:-} ]] || HAS_OWN_DISPLAY=1 exec xvfb-run -a bash "$0" "$@"
WINEPREFIX=$(mktemp -d)
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;vulkan-1=n'
export VK_ICD_FILENAMES=$2 LC_ALL=C.UTF-8
# The Khronos loader asks DXGI, and the OpenGL behind that has libraries too old for the driver.
export WINE_D3D_CONFIG=renderer=no3d
trap 'wineserver --kill || true; wineserver --wait; rm -rf "$WINEPREFIX"' EXIT
wineserver --persistent >/dev/null 2>&1
wineboot --init >"$1/wine.log" 2>&1
# A window keeps the desktop, which takes ten seconds to start again.
wine "$1/tools/subject.exe" window wait >>"$1/wine.log" 2>&1 &
cp --remove-destination "${SHADERBREAK_WINDOWS_LOADER:-$1/loader/vulkan-1.dll}" \
    "$WINEPREFIX/drive_c/windows/system32/vulkan-1.dll"
"${@:3}"
