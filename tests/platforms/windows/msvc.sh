#!/usr/bin/env bash
# msvc.sh SOURCE BUILD INCLUDE_FOLDER...: Clang, as MSVC, accepts all the product's code outside os/.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../common.sh"
root=$1
# MSVC's C library has POSIX's names only with an underscore.
flags=(--target=x86_64-pc-windows-msvc -fms-compatibility-version=19.39 -std=c11 -fsyntax-only
    -Wall -Wpedantic -Wgnu -Wvla -Wpointer-arith -Werror -DNO_OLDNAMES -DXXH_STATIC_LINKING_ONLY
    -idirafter /usr/x86_64-w64-mingw32/include -include "$root/tests/platforms/windows/msvc.h"
    -I"$root" -I"$2")
# What the build defines are all strings.
while read -r definition; do
    flags+=("$definition\"text\"")
done < <(grep -o -- '-DSB_[A-Z_]*=' "$2/compile_commands.json" | sort -u)
for folder in "${@:3}"; do
    flags+=(-isystem "$folder")
done

accepts() {
    printf '#include <string.h>\nvoid f(int n, char *s) { (void)n; (void)s; %s }\n' "$1" |
        clang "${flags[@]}" -x c - 2>errors.txt
}
accepts 'n = (int)strlen(s);' || fail "$(cat errors.txt)"
for code in 'n = ({ 1; });' 'n = n ?: 1;' 'int a[1] = {}; n = *a;' 'int a[n]; *a = 0;' \
    'switch (n) { case 1 ... 2: ; }' 's = (void *)s + 1;' 's = strdup(s);' \
    "s = \"$(printf '%020000d' 0)\";"; do
    ! accepts "$code" || fail "This passes for MSVC's C: ${code:0:80}"
done

find "$root"/{base,cli,layer,report,spirv} "$2/generated" -name '*.c' ! -name '*_android.c' -print0 |
    xargs -0 -n 32 -P "$(nproc)" clang "${flags[@]}"
