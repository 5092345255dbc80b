#!/bin/sh
# exactness.sh INGOT COMPARE ASSEMBLER GENERATOR SEED COUNT PAGES
# Compares random loops at -O2, in both bounds modes and at two vector widths, with -O0.
set -eu
ingot=$1 compare=$2 assembler=$3 generator=$4
shift 4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 "$(dirname "$0")/$generator" "$@" "$work/loops.wat"
node "$assembler" "$work/loops.wat" "$work/loops.wasm"
compile() {
    name=$1
    shift
    "$ingot" compile "$work/loops.wasm" --verify -o "$work/$name.aot" "$@"
}
compile exact -O0
compile guard --cpu native
compile check --cpu native --bounds check
compile baseline
"$compare" "$work/exact.aot" "$work/guard.aot" "$work/check.aot" "$work/baseline.aot"
