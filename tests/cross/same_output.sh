#!/bin/sh
# same_output.sh REFERENCE COMMAND...: the command must print and exit as the reference does.
reference=$1
shift
expected=$("$reference"; echo "exit $?")
actual=$("$@" </dev/null; echo "exit $?")
if [ "$expected" != "$actual" ]; then
    printf 'expected:\n%s\ngot:\n%s\n' "$expected" "$actual"
    exit 1
fi
