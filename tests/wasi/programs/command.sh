#!/bin/bash
# Tests stand-alone programs: command.sh COMMAND THREAD_COMMAND [EMULATOR...]
set -eu
command=$1 thread_command=$2
shift 2
export LC_ALL=C.UTF-8
mkdir -p "granted été"
printf text > "granted été/naïve"

# expect STATUS OUTPUT COMMAND...
expect() {
    local status=0 output
    "${@:3}" > output.txt 2>&1 || status=$? # not a pipe, which Wine's server would hold open
    output=$(< output.txt)
    if [[ $status != "$1" || $output != *"$2"* ]]; then
        echo "${*:3}: got $status and '$output', expected $1 and '$2'"
        exit 1
    fi
}

expect 3 "" "$@" "$command" "granted été/naïve"
INGOT_DIRS="granted été" PASSED=no expect 0 "text - - hidden writable" \
    "$@" "$command" "granted été/naïve"
INGOT_READ_ONLY_DIRS=";granted été::/data;" INGOT_ENV="PASSED;SET=a=é;UNSET" PASSED=ü HIDDEN=1 \
    expect 0 "text ü a=é hidden read-only" "$@" "$command" /data/naïve
INGOT_DIRS=missing expect 1 "'missing': it does not exist" "$@" "$command"
expect 134 "trap: unreachable" "$@" "$command" trap
expect 42 "" "$@" "$thread_command"
