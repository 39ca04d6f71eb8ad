#!/usr/bin/env bash
# same_cli.sh NATIVE_BUILD COMMAND...: a cross-built CLI gives what the native one does.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
native=$1
shift
export LC_ALL=C.UTF-8

# Prints what the command says and its status.
say() {
    "$@" 2>&1 && echo "status 0" || echo "status $?"
}

exercise() (
    mkdir -p "$1/in"
    cd "$1"
    shift
    cp "$native"/shaders/{check-case-*,particles,aggregates}.spv in
    cp in/particles.spv €.spv
    say "$@" check --pedantic in
    say "$@" check absent.spv
    say "$@" info in/aggregates.spv
    say "$@" strip €.spv -o €.spv --symbols sym/bols
    say "$@" strip in/particles.spv -o again.spv --symbols sym/bols
    say "$@" strip in/particles.spv -o "$(dirname sym/bols/*/*.spv)/no.spv" --symbols sym/bols
)

exercise native "$native/bin/shaderbreak" >native.txt
exercise cross "$@" >cross.txt
has native.txt "is only for debug modules"
[[ $(grep -c '^status 0$' native.txt) == 3 ]] || fail "$(cat native.txt)"
diff native.txt cross.txt
diff -r native cross
