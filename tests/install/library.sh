#!/usr/bin/env bash
# The layer brings nothing into a process but itself: usage: library.sh LIBRARY
set -euo pipefail

exported=$(nm --dynamic --defined-only --format=just-symbols "$1")
[[ $exported == vkNegotiateLoaderLayerInterfaceVersion ]] || {
    echo "unexpected exports: $exported"
    exit 1
}

# The dynamic linker is part of the C library, and serves thread-local storage.
needed=$(readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | grep -v '^ld-linux')
[[ $needed == libc.so.6 ]] || {
    echo "unexpected libraries: $needed"
    exit 1
}
