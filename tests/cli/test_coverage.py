"""ingot coverage, against gcov's counts for the same program built natively, and in genhtml."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

from harness import DriverTest

MODULES = Path(__file__).parent / "modules"
WASI = ["--target=wasm32-wasi", "--no-wasm-opt", "-w", "-g"]


def pairs(pattern, text):
    return re.findall(pattern, text, re.M)


def read_tracefile(text):
    """The counts by function and by line, and those of each line's branches in rising order."""
    branches = defaultdict(list)
    for line, count in pairs(r"^BRDA:(\d+),\d+,\d+,(.+)", text):
        branches[int(line)].append(int(count.replace("-", "0")))
    return (
        {name: int(count) for count, name in pairs(r"^FNDA:(\d+),(.+)", text)},
        {int(line): int(count) for line, count in pairs(r"^DA:(\d+),(\d+)", text)},
        {line: sorted(counts) for line, counts in branches.items()},
    )


def read_gcov(text):
    lines, branches, line = {}, defaultdict(list), 0
    for row in text.splitlines():
        if counted := re.match(r" *(\d+|#+): *(\d+):", row):
            line = int(counted[2])
            lines[line] = 0 if "#" in counted[1] else int(counted[1])
        elif branch := re.match(r"branch +\d+ (?:taken (\d+)|never)", row):
            branches[line].append(int(branch[1] or 0))
    functions = {name: int(n) for name, n in pairs(r"^function (\S+) called (\d+)", text)}
    return functions, lines, {line: sorted(counts) for line, counts in branches.items()}


class Coverage(DriverTest):
    def build(self, name, *flags):
        shutil.copy(MODULES / name, self.folder)
        self.compiler = "clang++" if name.endswith("pp") else "clang"
        self.llvm(self.compiler, *WASI, *flags, name, "-o", "g.wasm")

    def tracefile(self, profiles):
        self.ok(f"coverage g.wasm {profiles} --skip-missing -o g.info")
        return self.read("g.info").decode()

    def compare(self, name, *flags):
        """Returns the lines that only one side lists, once the rest are found equal."""
        self.build(name, *flags)
        self.llvm(self.compiler, "--coverage", *flags, name, "-o", "native")
        for run, words in enumerate(["a", "a b c"]):
            out = self.ok(f"run -O0 --profile-out {run}.profile g.wasm {words}")
            self.assertEqual(out, self.tool("./native", *words.split()))
        (counts,) = self.folder.glob("*.gcda")
        native = read_gcov(self.llvm("llvm-cov", "gcov", "-b", "-c", "-t", counts))
        functions, lines, branches = read_tracefile(self.tracefile("0.profile 1.profile"))
        functions.pop("__cxx_global_var_init", None)  # gcov lists only its line
        self.assertEqual(functions, native[0])
        self.assertEqual(branches, native[2])
        both = lines.keys() & native[1].keys()
        self.assertEqual({n: lines[n] for n in both}, {n: native[1][n] for n in both})
        source = self.read(name).decode().splitlines()
        return {source[n - 1].strip() for n in lines.keys() ^ native[1].keys()}

    def pages(self):
        options = ["--branch-coverage", "--demangle-cpp"]
        summary = self.tool("genhtml", *options, "g.info", "-o", "html")
        (functions,) = (self.folder / "html").rglob("*.func.html")
        return summary, functions.read_text()

    def test_c(self):
        self.assertEqual(self.compare("covered_guest.c"), {"}", "do {"})
        summary, page = self.pages()
        self.assertIn("(5 of 6 functions)", summary)
        self.assertRegex(page, r">never_called</a></td>\s*<td [^>]*>0<")

    def test_cpp(self):
        unlisted = self.compare("covered_guest.cpp", "-fno-exceptions")
        self.assertEqual(unlisted, {"struct square : shape {"})
        self.assertRegex(self.pages()[1], r">shapes::scale\(int, int\)</a></td>\s*<td [^>]*>12<")

    def counts_by_text(self, profiles):
        source = self.read("covered_guest.c").decode().splitlines()
        lines = read_tracefile(self.tracefile(profiles))[1]
        return {source[line - 1].strip(): count for line, count in sorted(lines.items())}

    def test_a_program_adds_each_run_to_its_profile_however_it_ends(self):
        self.build("covered_guest.c", "-Wl,--wrap=puts", self.trapping_puts())
        self.ok("compile g.wasm -O0 --coverage --emit exe -o g")
        self.tool("sh", "-c", "./g a b c d && export INGOT_PROFILE_OUT=p && ./g a b c d && ! ./g")
        counts = self.counts_by_text("p")
        lines = ["finish(count);", "exit(0);", 'puts("returning");', "return 0;"]
        self.assertEqual([counts[line] for line in lines], [2, 1, 1, 0])
        self.assertIn(
            "cannot write", self.tool("sh", "-c", "! INGOT_PROFILE_OUT=. ./g 1 2 3 4 2>&1")
        )

    def trapping_puts(self):
        self.write("puts.c", "int __wrap_puts(const char *text) { __builtin_trap(); }")
        self.llvm("clang", *WASI, "-g0", "-c", "puts.c")
        return "puts.o"

    def test_names_stay_text(self):
        self.write(
            "g.c",
            '#line 1 "a\\nDA:7,7\\033.c"\n'
            'int f(void) __asm__("<b>,\\nend_of_record\\033");\n'
            "int f(void) { return 0; }\nint main(void) { return f(); }\n",
        )
        self.llvm("clang", *WASI, "g.c", "-o", "g.wasm")
        self.ok("run -O0 --profile-out p g.wasm")
        tracefile = self.ok("coverage g.wasm p")
        self.assertIn("a\\x0aDA:7,7\\x1b.c\n", tracefile.lower().replace("da:7", "DA:7"))
        record = r"SF:[ -~\xa0-\xff]+|FN(DA)?:\d+,[ -+\--~]+|(BR)?DA:[-\d,]+|end_of_record"
        for line in tracefile.splitlines():
            self.assertTrue(re.fullmatch(record, line), line)
        self.assertEqual(tracefile.count("\nend_of_record"), len(pairs("^SF:", tracefile)))
        self.refused("coverage g.wasm p --skip-missing", 1, "none of its source files")

    def test_it_needs_dwarf_and_the_same_build(self):
        self.ok("run --profile-out p --invoke sum counted.wasm 5")
        self.refused("coverage counted.wasm p", 1, "counted.wasm", "build it with -g")
        self.refused("coverage tool.wasm p", 1, "tool.wasm", "another build")
        self.refused("coverage counted.wasm p -o p", 2, "is an input")
