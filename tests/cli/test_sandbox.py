"""Ways in which a guest might outgrow its limits or reach into its host."""

import os

from harness import DriverTest


class Sandbox(DriverTest):
    def test_threads_do_not_multiply_the_memory_limit(self):
        self.assertEqual(self.ok("run --invoke count greedy_threads.wasm"), "8\n")
        self.assertEqual(self.ok("run --max-memory 4M --invoke count greedy_threads.wasm"), "0\n")

    def test_a_timeout_ends_a_write_to_a_terminal_that_nobody_reads(self):
        reader, terminal = os.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        self.refused("run --timeout 0.2 --invoke flood clock.wasm", 134, "interr", stdout=terminal)

    def test_an_export_does_not_replace_a_function_of_the_c_library(self):
        self.ok("compile clock.wasm -o clock.o")
        self.assertIn(" wasm_clock_gettime\n", self.llvm("llvm-nm", "clock.o"))
        self.ok("compile clock.wasm --name clock --emit exe -o clock")
        self.tool("./clock")

    def test_a_fused_multiply_add_quiets_a_nan(self):
        bits = int(self.ok(f"run --invoke fused clock.wasm {0x7F800001}"))
        self.assertEqual(bits & 0x7FC00000, 0x7FC00000)
