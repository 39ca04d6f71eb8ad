#!/usr/bin/env bash
# ctl.sh PROGRAM SHADERBREAK [EMULATOR]...: ctl against control_program.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/../../platforms/common.sh"
program=("${@:3}" "$1")
ctl=("${@:3}" "$2" ctl)

# Sets pid, and job to the shell's id for it. The program runs until descriptor 3 is closed.
start() {
    rm -f in out
    mkfifo in out
    "${program[@]}" "$@" <in >out &
    job=$!
    exec 3>in
    read -r pid fault < <(head -n 1 out | tr -d '\r')
    [[ -z $fault ]] || fail "$fault"
}

finish() {
    exec 3>&-
    wait "$job"
}

# expect STATUS TEXT ARGUMENT...
expect() {
    local status=0
    "${ctl[@]}" "${@:3}" 2>&1 | tr -d '\r' >said.txt || status=$?
    [[ $status == "$1" ]] || fail "ctl ${*:3} gave $status:" "$(cat said.txt)"
    has said.txt "$2"
    ! grep -q $'\e' said.txt || fail "ctl ${*:3} printed an escape character."
}

expect 2 "name one process id" status
expect 2 "the id comes first" status 12
expect 2 "'12x' is not a process id" 12x status
expect 2 "'0' is not a process id" 0 status
expect 2 "is not a process id" 4294967297 status
expect 2 "'attach' is not status, enable, disable, continue, break, unbreak, trace or untrace" 12 attach
expect 2 "there is no process 4294967295" 4294967295 status

start live
expect 0 "debugging  live, disabled" "$pid" status
expect 0 "debugging  live, enabled" " $pid" ENABLE
expect 0 '"live":true,"enabled":true' "$pid" status --json
python3 -m json.tool said.txt >/dev/null
expect 0 "debugging  live, disabled" "$pid" disable
finish

start paused
expect 0 process "$pid" status
diff - said.txt <<END
process    $pid (toy\\x1b[2J)
debugging  not live
hits       pause
debugger   none
paused     compute shader at a.comp:12 in main(), on device 1, 1.5 s left
paused     a shader, on device 2
END
expect 1 "process $pid refuses 'enable': it is not live" "$pid" enable
expect 1 '{"reply":"enable","ok":false' --json "$pid" enable
expect 0 "released   2" "$pid" continue
has said.txt "paused     nothing"
expect 0 "released   0" "$pid" continue
socket=/tmp/shaderbreak-$(id -u)/$pid
[[ $1 == *.exe || -S $socket ]] || fail "There is no $socket."
finish
[[ ! -e $socket ]] || fail "$socket outlived its process."

# The rest is about Unix, and takes seconds that need not be spent twice.
(($# == 2)) || exit 0
rm -f "/tmp/shaderbreak-$(id -u)/$$" # an earlier process with this id may have crashed
expect 2 "process $$ has no control socket" $$ status
has said.txt VK_SHADERBREAK_DEBUGGING=live
has said.txt VK_SHADERBREAK_ON_HIT=pause
has said.txt "not of a launcher such as 'shaderbreak run', and give it time to start"

start live
socket=/tmp/shaderbreak-$(id -u)/$pid
trap 'kill -KILL "$pid" 2>/dev/null || true; rm -rf "$scratch" "$socket"' EXIT
kill -STOP "$pid"
while grep -q '^State:.[^T]' /proc/"$pid"/task/*/status; do sleep 0.01; done
# Meanwhile, it plays a debugger that never gets ready.
"${program[@]}" live "$socket" </dev/null >waited.txt &
expect 2 "process $pid does not answer; it may be stopped" "$pid" status
wait $!
has waited.txt "the debugger was not ready in time"
kill -CONT "$pid"
expect 0 "debugging  live" "$pid" status

kill -KILL "$pid"
finish 2>/dev/null || true
trap 'rm -rf "$scratch" "$socket"' EXIT
expect 2 "process $pid has ended, and left the stale socket $socket behind" "$pid" status
