# shellcheck shell=bash
# ./dev platforms: the cross builds and their tests. It is sourced after setup.sh.

# private_apt ARGUMENT... is apt-get for AArch64 and source packages, with its state in the current
# folder, so that the system's architectures and sources stay as they are.
private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o APT::Sandbox::User="$(id -un)" "$@"
}

debian_release() {
    sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

debian_mirror() {
    # shellcheck disable=SC2016 # This is apt's variable.
    apt-get indextargets --format '$(REPO_URI)' 'Created-By: Packages' \
        "Codename: $(debian_release)" 'Origin: Debian' | sort -u | grep -m 1 . ||
        fail "The cross builds need Debian's package lists: run apt-get update."
}

# Fills the folder with a prefix for each target.
fetch_cross_libraries() (
    local folder=$1 mirror package
    rm -rf "$folder"
    mkdir -p "$folder"/{apt/lists/partial,apt/json-c,windows/include}
    cd "$folder/apt" || exit
    mirror=$(debian_mirror)
    printf '%s main\n' {deb,deb-src}" $mirror $(debian_release)" >sources.list
    private_apt update
    private_apt download libjson-c-dev libcmocka-dev libcmocka0
    private_apt source --download-only json-c
    for package in ./*.deb; do
        dpkg-deb --extract "$package" "$folder/aarch64"
    done
    tar -xf json-c_*.orig.tar.gz -C json-c --strip-components=1
    cmake -S json-c -B json-c/build -G Ninja -Wno-dev --toolchain "${root:?}/cmake/windows.cmake" \
        -DCMAKE_INSTALL_PREFIX="$folder/windows" -DCMAKE_BUILD_TYPE=Release -DDISABLE_WERROR=ON \
        -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF -DDISABLE_EXTRA_LIBS=ON \
        >json-c.log 2>&1 || fail "$(cat json-c.log)"
    cmake --build json-c/build --target install >/dev/null
    # These are only headers. Their own folder has the host's C library too, so it cannot be named.
    cp /usr/include/{xxhash,uthash,utlist}.h "$folder/windows/include"
    cp /usr/include/{xxhash,uthash,utlist}.h "$folder/aarch64/usr/include"
    rm -rf "$folder/apt"
    touch "$folder/complete"
)

# cross_build TARGET PREFIX [CMAKE OPTION]... builds build/TARGET.
cross_build() {
    build "$1" --toolchain "$root/cmake/$1.cmake" -DCMAKE_PREFIX_PATH="$2" \
        -DCMAKE_BUILD_TYPE=None -DSHADERBREAK_WERROR=ON \
        -DSHADERBREAK_HOST_BUILD="$root/build/dev" "${@:3}"
}

# cross_test TARGET [COMMAND TO RUN CTEST WITH]...
cross_test() {
    checked_ctest "$@" ctest --no-tests=error --parallel "$(nproc)"
}

platforms() {
    local all=OFF libraries=$root/build/cross-libraries
    case ${1:-} in
    --all) all=ON ;;
    ?*) fail "$(usage)" ;;
    esac
    need_cross_tools
    [[ $all == OFF ]] || need_packages clang-tidy
    [[ -f $libraries/complete ]] || fetch_cross_libraries "$libraries"
    # The tests take their shaders from the native build, and compare with its CLI.
    build dev -DSHADERBREAK_WERROR=ON
    cross_build aarch64 "$libraries/aarch64/usr" -DSHADERBREAK_ALL_CROSS_TESTS="$all"
    cross_test aarch64
    test_i386
    cross_build windows "$libraries/windows"
    cross_test windows bash "$root/tests/platforms/windows/wine.sh" "$root/build/windows" \
        "$(sed -n 's/^MAIN_DRIVER:FILEPATH=//p' "$root/build/dev/CMakeCache.txt")"
    [[ $all == OFF ]] || clang-tidy --quiet -p "$root/build/windows" \
        "$root"/os/windows/*.c "$root"/tests/platforms/windows/*.c
}
