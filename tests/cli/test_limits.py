"""The limits of docs/webassembly.md, under caps on memory and processor time."""

from harness import SANITIZED, DriverTest, leb, limited, module, section, sized, vector

MILLION = 1_000_000
NO_VALUES = b"\x60\0\0"
I32_TO_I32 = b"\x60\1\x7f\1\x7f"


def caps(megabytes, seconds):
    """A sanitizer needs far more of both. The main thread gets a small stack."""
    return {} if SANITIZED else limited(DATA=megabytes << 20, CPU=seconds, STACK=256 << 10)


def functions(*bodies, types=(NO_VALUES,), more=b""):
    """Functions of type 0, of which the first is exported as f."""
    return module(
        section(1, vector(types)),
        section(3, vector([b"\0"] * len(bodies))),
        more,
        section(7, vector([sized(b"f") + b"\0\0"])),
        section(10, vector([sized(body + b"\x0b") for body in bodies])),
    )


# What is counted: its limit, and the section and bytes before the count.
COUNTS = {
    "types": (MILLION, 1, b""),
    "parameters": (1000, 1, b"\1\x60"),
    "results": (1000, 1, b"\1\x60\0"),
    "fields": (10_000, 1, b"\1\x5f"),
    "imports": (MILLION, 2, b""),
    "functions": (MILLION, 3, b""),
    "tables": (100_000, 4, b""),
    "memories": (1000, 5, b""),
    "globals": (MILLION, 6, b""),
    "exports": (MILLION, 7, b""),
    "element segments": (MILLION, 9, b""),
    "elements": (10 * MILLION, 9, b"\1\1\0"),
    "data segments": (MILLION, 11, b""),
    "tags": (MILLION, 13, b""),
}


class Limits(DriverTest):
    def refuses(self, wasm, *phrases, megabytes):
        with self.subTest(phrases):
            self.write("big.wasm", wasm)
            self.refused("compile -j1 big.wasm", 1, "big.wasm", *phrases, **caps(megabytes, 5))

    def test_a_count_past_its_limit(self):
        for what, (limit, key, before) in COUNTS.items():
            wasm = module(section(key, before + leb(limit + 1) + bytes(limit + 1)))
            self.refuses(wasm, f"too many {what}: the limit is {limit}", megabytes=48)

    def test_a_few_bytes_that_declare_much_allocate_little(self):
        for limit, key, before in COUNTS.values():
            self.refuses(module(section(key, before + leb(limit))), "cannot fit", megabytes=24)

    def test_the_other_limits(self):
        subtypes = [b"\x50\0\x5f\0"] + [b"\x50\1" + leb(i) + b"\x5f\0" for i in range(64)]
        new_fixed = b"\0\0\xfb\x08\1" + leb(10_001)
        for wasm, what, limit in [
            (module(section(0, b"\0") * 100_001), "custom sections", 100_000),
            (module(section(1, vector(subtypes))), "supertypes", 63),
            (functions(bytes(64 << 20)), "function is too large", 64 << 20),
            (functions(b"\1" + leb(MILLION + 1) + b"\x7f"), "locals", MILLION),
            (functions(b"\0" + b"\2\x40" * (MILLION + 1)), "nested too deeply", MILLION),
            (functions(b"\0" + b"\x41\0" * (MILLION + 1)), "values on the stack", MILLION),
            (functions(new_fixed, types=[NO_VALUES, b"\x5e\x7f\0"]), "array.new_fixed", 10_000),
        ]:
            self.refuses(wasm, what, f"the limit is {limit}", megabytes=256)

    def test_depth_within_the_limits_compiles_and_runs(self):
        depth = 10_000
        get, add_one = b"\x20\0", b"\x41\1\x6a"
        calls = [b"\0" + get + b"\x10" + leb(i + 1) for i in range(depth // 5)] + [b"\0" + get]
        sum_of_ones = section(6, vector([b"\x7f\0\x41\0" + add_one * depth + b"\x0b"]))
        # Each is a struct that refers to the one before. The index is signed, so it is padded.
        chain = [b"\x5f\1\x63" + leb(i | 1 << 21)[:3] + b"\0\0" for i in range(depth)]
        for name, bodies, types, more, result in [
            ("blocks", [b"\0" + b"\2\x7f" * MILLION + get + b"\x0b" * MILLION], [], b"", 7),
            ("loops", [b"\0" + b"\3\x7f" * depth + get + b"\x0b" * depth], [], b"", 7),
            ("ifs", [b"\0" + (get + b"\4\x40") * depth + b"\x0b" * depth + get], [], b"", 7),
            ("operands", [b"\0" + get * depth + b"\x6a" * (depth - 1)], [], b"", 7 * depth),
            ("calls", calls, [], b"", 7),
            ("constant", [b"\0\x23\0"], [], sum_of_ones, depth),
            ("types", [b"\0" + get], chain, b"", 7),
        ]:
            with self.subTest(name):
                self.write("deep.wasm", functions(*bodies, types=[I32_TO_I32, *types], more=more))
                self.ok("compile -j1 deep.wasm -o deep.aot", **caps(1024, 30))
                self.assertEqual(self.ok("run --invoke f deep.aot 7"), f"{result}\n")
