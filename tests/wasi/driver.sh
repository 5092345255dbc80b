#!/bin/bash
# Runs a threaded module in each way that the driver offers: driver.sh INGOT THREAD_COMMAND.wasm
set -eu
ingot=$1 wasm=$2

exits_with_42() {
    local status=0
    "$@" || status=$?
    [[ $status == 42 ]] || { echo "$*: got $status, expected 42"; exit 1; }
}

"$ingot" compile "$wasm" -o thread_command.aot
"$ingot" compile "$wasm" --emit exe -o thread_command
exits_with_42 "$ingot" run "$wasm"
exits_with_42 "$ingot" run thread_command.aot
exits_with_42 ./thread_command
