#!/usr/bin/env bash
# Mesa's drivers for AMD, NVIDIA and Adreno, on stand-ins for their kernel drivers. They compile
# pipelines as they do on hardware, and execute nothing.
#
# usage: gpu_compilers.sh FOLDER                              unpack them there; installs nothing
#        gpu_compilers.sh FOLDER radv|nvk|turnip PROGRAM...   run one of our programs on one
set -euo pipefail
folder=$(realpath -m "$1")
libraries=$folder/usr/lib/$(uname -m)-linux-gnu

# The stand-ins came with Debian 13, so they bring their own C library.
unpack() {
    local state=$folder/apt mirror suite package
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || {
        echo "The GPU compilers come from Debian's archive, and apt knows no mirror of it." >&2
        exit 2
    }
    rm -rf "$folder"
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    touch "$state/status"
    for suite in trixie trixie-backports; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$state/sources.list"
    cat >"$state/apt.conf" <<END
Dir::Etc::SourceList "$state/sources.list"; Dir::Etc::SourceParts "-"; Dir::Cache "$state";
Dir::State::Lists "$state/lists"; Dir::State::Status "$state/status"; APT::Sandbox::User "$(id -un)";
END
    apt-get -qq -c "$state/apt.conf" update
    apt-get -qq -c "$state/apt.conf" install --yes --download-only --no-install-recommends \
        --target-release trixie-backports mesa-vulkan-drivers mesa-drm-shim
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$folder"
    done
    rm -r "$state"
    touch "$folder/.unpacked"
}

[[ -f $folder/.unpacked ]] || unpack >&2
case ${2:-} in
"") exit 0 ;;
radv) driver=radeon shim=amdgpu chip=AMDGPU_GPU_ID=navi31 ;;
nvk) driver=nouveau shim=nouveau chip=NOUVEAU_CHIPSET=172 ;;
turnip) driver=freedreno shim=freedreno chip=FD_GPU_ID=750 ;;
*) echo "$2 is not radv, nvk or turnip" >&2 && exit 2 ;;
esac
exec env "$chip" \
    SHADERBREAK_TEST_DRIVER="$(compgen -G "$folder/usr/share/vulkan/icd.d/${driver}_icd*.json")" \
    "$(compgen -G "$libraries/ld-linux*")" --library-path "$libraries" \
    --preload "$libraries/lib${shim}_noop_drm_shim.so" "${@:3}"
