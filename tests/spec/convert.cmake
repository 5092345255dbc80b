# Makes the JSON script OUTPUT from SOURCE, which is a .wast script or a .wat program.
#
# A program exports `t`, and states on its first line the result or trap: ";; expect: 7", or
# ";; expect: trap: unreachable". Its module is assembled separately, beside OUTPUT.
if(SOURCE MATCHES "\\.wast$")
  execute_process(COMMAND wast2json --enable-exceptions --enable-extended-const --enable-memory64
    --enable-multi-memory --enable-tail-call --enable-threads "${SOURCE}" -o "${OUTPUT}"
    COMMAND_ERROR_IS_FATAL ANY)
  # wabt 1.0.32 leaves out the commas between the result types of a trap.
  file(READ "${OUTPUT}" script)
  string(REPLACE "}{" "}, {" script "${script}")
  file(WRITE "${OUTPUT}" "${script}")
  return()
endif()

file(READ "${SOURCE}" program)
string(REGEX MATCH "\\(export \"t\"\\) \\(result (i32|i64)\\)" signature "${program}")
set(type "${CMAKE_MATCH_1}")
if(program MATCHES "^;; expect: trap: ([^\r\n]+)")
  set(assertion "\"type\": \"assert_trap\", \"text\": \"${CMAKE_MATCH_1}\"")
elseif(type AND program MATCHES "^;; expect: (-?[0-9]+)")
  set(assertion "\"type\": \"assert_return\",
    \"expected\": [{\"type\": \"${type}\", \"value\": \"${CMAKE_MATCH_1}\"}]")
else()
  message(FATAL_ERROR "${SOURCE} does not state an integer result or a trap for its export `t`")
endif()
cmake_path(GET SOURCE STEM LAST_ONLY name)
file(WRITE "${OUTPUT}" "{\"source_filename\": \"${SOURCE}\", \"commands\": [
  {\"type\": \"module\", \"line\": 1, \"filename\": \"${name}.wasm\"},
  {\"line\": 1, \"action\": {\"type\": \"invoke\", \"field\": \"t\", \"args\": []}, ${assertion}}]}
")
