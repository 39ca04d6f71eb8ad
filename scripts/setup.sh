# shellcheck shell=bash
# Finds or installs what ./dev needs. It is sourced, with $root set to the checkout.

fail() {
    printf '%s\n' "$@" >&2
    exit 2
}

# Installs the Debian packages that are missing. Elsewhere the build names what it cannot find.
need_packages() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local package installed missing=() as_root=()
    installed=$(dpkg-query -W -f ' ${Package}=${db:Status-Status} ' "$@" 2>/dev/null) || true
    for package; do
        [[ $installed == *" $package=installed "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID)); then
        command -v sudo >/dev/null || fail "Some packages are missing. As root, run:" \
            "  apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    [[ ${lists_updated:-} ]] || "${as_root[@]}" apt-get update -qq >&2
    lists_updated=1
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 \
        "${missing[@]}" >/dev/null
}

# need_environment FOLDER FILE WHAT makes a conda environment, again whenever its file changes.
need_environment() {
    local folder=$1 file=$2 what=$3 tool stamp
    stamp=$(echo "$folder" && cat "$file")
    [[ -f $folder/.made-from && $(<"$folder/.made-from") == "$stamp" ]] && return
    tool=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "Found neither $what nor a tool to fetch it with." \
            "Install that, or one of micromamba, mamba and conda, then run ./dev again."
    echo "Making ${folder##*/} from ${file##*/}" >&2
    rm -rf "$folder"
    if [[ $tool == *micromamba ]]; then
        "$tool" create --yes --quiet --prefix "$folder" --file "$file" >&2
    else
        CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
            "$tool" env create --quiet --prefix "$folder" --file "$file" >&2
    fi
    echo "$stamp" >"$folder/.made-from"
}

has_spirv_headers() {
    [[ -f $1/include/spirv/unified1/spirv.core.grammar.json &&
        -f $1/include/spirv/unified1/NonSemanticDebugBreak.h &&
        -f $1/include/spirv/unified1/NonSemanticShaderDebugInfo100.h ]]
}

is_new_sdk() {
    local patch
    patch=$(sed -n 's/^#define VK_HEADER_VERSION //p' "$1/include/vulkan/vulkan_core.h" 2>/dev/null)
    ((${patch:-0} >= 341)) && has_spirv_headers "$1" &&
        [[ -f $1/share/vulkan/registry/vk.xml &&
            -f $1/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json &&
            -x $1/bin/glslang && -x $1/bin/spirv-val ]]
}

# Sets $sdk to the system's Vulkan SDK if that is new enough, else to the project's own.
need_sdk() {
    for sdk in "${VULKAN_SDK:-}" /usr/local /usr; do
        [[ $sdk ]] && is_new_sdk "$sdk" && return
    done
    need_own_sdk
}

need_own_sdk() {
    sdk=${root:?}/.env
    need_environment "$sdk" "$root/environment.yml" "a Vulkan SDK (1.4.341 or newer)"
}

# Sets $oldest_headers to the SPIR-V headers of the oldest SDK that the project supports.
need_oldest_headers() {
    local folder=$root/.env-headers
    need_environment "$folder" "$root/environment-headers.yml" "SDK 1.4.341's SPIR-V headers"
    has_spirv_headers "$folder" || fail "has_spirv_headers would refuse SDK 1.4.341."
    # shellcheck disable=SC2034 # ./dev reads it.
    oldest_headers=$folder/include
}

build_packages=(gcc libc6-dev cmake ninja-build python3 libjson-c-dev libxxhash-dev uthash-dev)

need_build_tools() {
    need_sdk
    need_packages "${build_packages[@]}"
}

need_demo_tools() {
    need_sdk
    need_packages "${build_packages[@]}" libvulkan-volk-dev
}

# The older loader, drivers and compiler come from the distribution.
need_test_tools() {
    need_demo_tools
    need_packages libcmocka-dev libvulkan1 mesa-vulkan-drivers chromium chromium-common git \
        glslang-tools python3-jsonschema gfxreconstruct renderdoccmd librenderdoc-dev spirv-tools \
        spirv-cross vulkan-tools xvfb pkg-config lcov
    command -v npm >/dev/null || need_packages nodejs npm
}

# Sets $sysroot to an old C library. There is one only for x86-64.
need_sysroot() {
    sysroot=
    [[ $(uname -m) == x86_64 ]] || return 0
    need_environment "$root/.env-sysroot" "$root/environment-sysroot.yml" "glibc 2.28"
    # shellcheck disable=SC2034 # ./dev reads it.
    sysroot=$root/.env-sysroot/x86_64-conda-linux-gnu/sysroot
}

need_compilers() {
    local folder=$root/.env-compilers file=$root/requirements-compilers.txt stamp bin version
    stamp=$(echo "$folder" && cat "$file")
    [[ -f $folder/.made-from && $(<"$folder/.made-from") == "$stamp" ]] && return
    need_packages python3-venv
    echo "Making ${folder##*/} from ${file##*/}" >&2
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check --no-deps -r "$file" >&2
    bin=$(echo "$folder"/lib/python*/site-packages/slangtorch/bin)
    chmod +x "$bin/slangc"
    ln -s "$bin/slangc" "$folder/bin/slangc"
    # slangc optimizes with a library that only SlangPy's package has, and asks for it by version.
    version=$("$bin/slangc" -v 2>&1)
    ln -s "$bin"/../../slangpy/libslang-glslang-*.so "$bin/libslang-glslang-$version.so"
    echo "$stamp" >"$folder/.made-from"
}

need_apps() {
    need_test_tools
    need_packages ffmpeg mpv mesa-utils libgl1-mesa-dri libegl1 libegl-mesa0 vkd3d-demos xdotool \
        x11-apps
    need_environment "$root/.env-apps" "$root/environment-apps.yml" "ffmpeg with llama.cpp"
}

# Also puts the Node.js of that environment first on PATH, since the linter needs a new one.
need_editor() {
    need_test_tools
    need_environment "$root/.env-editor" "$root/environment-editor.yml" "VS Code (code-server)"
    PATH=$root/.env-editor/bin:$PATH
    local folder=$root/build/editor lock=$root/tests/editor/package-lock.json
    cmp -s "$lock" "$folder/.made-from" && return
    mkdir -p "$folder"
    cp "$root/tests/editor/package.json" "$lock" "$folder"
    (cd "$folder" && npm ci --include=dev --prefer-offline --ignore-scripts --no-audit --no-fund >&2)
    cp "$lock" "$folder/.made-from"
}

need_cross_tools() {
    need_test_tools
    need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user gcc-mingw-w64-x86-64-win32 \
        wine wine64 xauth clang
}

need_lint_tools() {
    need_test_tools
    need_packages clang-format clang-tidy cppcheck shellcheck
    if ! ruff --version >/dev/null 2>&1 || ! mypy --version >/dev/null 2>&1; then
        need_environment "$root/.env-lint" "$root/environment-lint.yml" "ruff with mypy"
        PATH=$root/.env-lint/bin:$PATH
    fi
}
