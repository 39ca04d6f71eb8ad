# shellcheck shell=bash
# The 32-bit layer. It is sourced after platforms.sh.

# unpack_i386 FOLDER RELEASE APT-GET ARGUMENT... unpacks the packages that the arguments download.
unpack_i386() (
    local folder=$1 mirror package link i386=(-o APT::Architecture=i386 -o APT::Architectures=i386)
    [[ ! -f $folder/complete ]] || return 0
    rm -rf "$folder"
    mkdir -p "$folder"/apt/{lists,archives}/partial
    cd "$folder/apt" || exit
    mirror=$(debian_mirror)
    echo "deb $mirror $2 main" >sources.list
    private_apt "${i386[@]}" update
    private_apt "${i386[@]}" "${@:3}" >/dev/null
    find . -name '*.deb' -print0 | while read -r -d '' package; do
        dpkg-deb --extract "$package" "$folder"
    done
    find "$folder" -lname '/*' -print0 | while read -r -d '' link; do
        ln -sfnr "$folder$(readlink "$link")" "$link"
    done
    rm -rf "$folder/apt"
    touch "$folder/complete"
)

# build_i386 NAME [CMAKE OPTION]... builds against Debian 11, as Steam's runtime is.
build_i386() {
    local sysroot=${root:?}/build/i386-sysroot
    need_packages "lib32gcc-$(gcc -dumpversion)-dev"
    unpack_i386 "$sysroot" bullseye download libc6 libc6-dev linux-libc-dev libjson-c-dev
    # These are only headers. Their own folder has the host's C library too, so it cannot be named.
    cp -u /usr/include/{xxhash,uthash,utlist}.h "$sysroot/usr/include"
    build "$1" --toolchain "$root/cmake/i386.cmake" -DSHADERBREAK_I386="$sysroot" "${@:2}"
}

test_i386() {
    local runtime=$root/build/i386-runtime
    unpack_i386 "$runtime" "$(debian_release)" install --yes --download-only \
        --no-install-recommends mesa-vulkan-drivers
    build_i386 i386 -DCMAKE_BUILD_TYPE=None -DSHADERBREAK_WERROR=ON \
        -DSHADERBREAK_HOST_BUILD="$root/build/dev" -DSHADERBREAK_I386_RUNTIME="$runtime"
    cross_test i386
}
