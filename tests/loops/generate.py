#!/usr/bin/env python3
"""Writes a module of random loops: generate.py SEED COUNT PAGES OUT.wat

Each export takes three addresses, a count, a counter's start and a scalar, and returns a digest of
what its loop left in locals. Loops take the shapes that compilers emit. Some unrolled ones have a
turn that differs slightly from the others, which must not be re-rolled.

Every iteration makes an access that moves, so in a small memory a runaway loop soon traps.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

ARRAYS = "abc"


@dataclass(frozen=True)
class Element:
    type: str
    size: int
    load: str
    store: str


ELEMENTS = [
    Element("i32", 1, "i32.load8_u", "i32.store8"),
    Element("i32", 1, "i32.load8_s", "i32.store8"),
    Element("i32", 2, "i32.load16_s", "i32.store16"),
    Element("i32", 4, "i32.load", "i32.store"),
    Element("i64", 4, "i64.load32_u", "i64.store32"),
    Element("i64", 8, "i64.load", "i64.store"),
    Element("v128", 16, "v128.load", "v128.store"),
]
VECTOR_INPUTS = [
    Element("v128", 8, "v128.load8x8_s", ""),
    Element("v128", 4, "v128.load32_zero", ""),
    Element("v128", 4, "v128.load32_splat", ""),
]


def get(name: str) -> str:
    return f"(local.get ${name})"


def const(value: int, t: str = "i32") -> str:
    return f"({t}.const {value})"


def scalar_operations(t: str, f: str) -> list[str]:
    # Of a NaN, only the quiet bit is specified, so no other may reach a result.
    quiet = const(1 << (22 if f == "f32" else 51), t)
    bits = f"({t}.reinterpret_{f} {get(f)})"
    result = f"(select {bits} ({t}.and {bits} {quiet}) ({f}.eq {get(f)} {get(f)}))"
    first, second = (f"({f}.reinterpret_{t} {{{i}}})" for i in range(2))
    floats = [
        f"(local.set ${f} ({f}.{name} {first} {operand})) {result}"
        for name, operand in [("add", second), ("mul", second), ("mul", const(1, f))]
    ]
    floats = [f"(block (result {t}) {code})" for code in floats]
    names = ["add", "add", "sub", "mul", "xor", "or", "shl", "shr_s", "rotl"]
    return [
        *floats,
        *(f"({t}.{name} {{0}} {{1}})" for name in names),
        f"(select {{0}} {{1}} ({t}.lt_s {{0}} {{1}}))",
        f"({t}.add ({t}.div_u {{0}} ({t}.const 3)) {{1}})",
    ]


VECTOR_OPERATIONS = """
    i32x4.add i8x16.sub i16x8.mul v128.xor v128.andnot i8x16.add_sat_u i16x8.min_s i8x16.avgr_u
    i8x16.narrow_i16x8_s i16x8.extmul_high_i8x16_u i32x4.dot_i16x8_s i64x2.add f32x4.lt i16x8.gt_s
""".split()
OPERATIONS = {
    "i32": scalar_operations("i32", "f32"),
    "i64": scalar_operations("i64", "f64"),
    "v128": [
        *(f"({name} {{0}} {{1}})" for name in VECTOR_OPERATIONS),
        "(i8x16.shuffle 3 17 0 31 8 8 20 5 16 1 30 12 7 25 9 2 {0} {1})",
        "(i32x4.replace_lane 2 {0} (i32x4.extract_lane 1 {1}))",
        "(i16x8.shr_u (i16x8.abs {0}) (local.get $k))",
    ],
}
FROM_I32 = {"i32": "{}", "i64": "(i64.extend_i32_s {})", "v128": "(i32x4.splat {})"}
TO_I32 = {"i32": "{}", "i64": "(i32.wrap_i64 {})", "v128": "(i32x4.extract_lane 0 {})"}
TO_I64 = {
    "i32": "(i64.extend_i32_u {0})",
    "i64": "{0}",
    "v128": "(i64.sub (i64x2.extract_lane 0 {0}) (i64x2.extract_lane 1 {0}))",
}


def step(name: str, amount: str, t: str = "i32") -> str:
    return f"(local.set ${name} ({t}.add {get(name)} {amount}))"


class Loop:
    """One function. Each turn replays one seed, so that the turns come out alike."""

    def __init__(self, choices: random.Random, may_run_away: bool):
        self.rng = rng = choices
        self.may_run_away = may_run_away
        output = rng.choice([*ELEMENTS, ELEMENTS[-1], ELEMENTS[-1]])
        self.type = output.type
        inputs = [e for e in ELEMENTS + VECTOR_INPUTS if e.type == self.type]
        self.elements = {"a": output, "b": output, "c": rng.choice([output, *inputs])}
        self.turns = rng.choice([1, 1, 2, 2, 3, 4, 8])
        self.indexed = rng.random() < 0.4  # base + i * stride, and not a pointer that steps
        self.simple = rng.random() < 0.5  # so that many loops are in fact vectorised
        self.strides = {
            name: element.size * (1 if self.simple else rng.choice([1, 1, 1, -1, 2]))
            for name, element in self.elements.items()
        }
        if rng.random() < 0.2:
            self.strides = {name: -abs(stride) for name, stride in self.strides.items()}
        self.walks_column = self.turns == 1 and not self.indexed and rng.random() < 0.15
        self.deferred: list[str] = []
        self.skewed = False  # this turn takes its index from the next
        self.turn = 0
        self.flaw = 0  # which choice of this turn to change, counting down

    def flawed(self) -> bool:
        self.flaw -= 1
        return self.flaw == 0

    def index(self) -> str:
        return f"(i32.add {get('i')} {const(self.turn + (self.flawed() or self.skewed))})"

    def address(self, array: str) -> str:
        stride = self.strides[array]
        shift = self.rng.choice([0] * 6 + [1, -1, 2]) * stride + self.rng.choice([0] * 15 + [1])
        shift += (self.turn + self.flawed()) * stride
        base = get(array)
        if self.indexed:
            base = f"(i32.add {base} (i32.mul {get('i')} {const(stride)}))"
        if self.rng.random() < 0.3 and shift >= 0:
            return f"offset={shift} {base}"
        return f"(i32.add {base} {const(shift)})"

    def load(self, array: str) -> str:
        return f"({self.elements[array].load} {self.address(array)})"

    def leaf(self) -> str:
        kind = self.rng.choices(
            ["load", "fixed", "scalar", "constant", "index", "carried"], [20, 2, 2, 2, 2, 3]
        )[0]
        if kind == "load":
            return self.load(self.rng.choice(ARRAYS))
        if kind == "fixed":
            return f"({self.elements['c'].load} offset={int(self.flawed())} {get('fixed')})"
        if kind == "carried":
            return get(self.rng.choice("xxy"))
        value = {"scalar": get("k"), "constant": const(5 + self.flawed()), "index": self.index()}
        return FROM_I32[self.type].format(value[kind])

    def expression(self, depth: int = 2) -> str:
        if depth == 0 or self.rng.random() < 0.25:
            return self.leaf()
        operands = [self.expression(depth - 1), self.expression(depth - 1)]
        if self.flawed():
            operands.reverse()
        return self.rng.choice(OPERATIONS[self.type]).format(*operands)

    def store(self) -> str:
        array = self.rng.choice("aab")
        return f"({self.elements[array].store} {self.address(array)} {self.expression()})"

    def store_later(self) -> str:
        """As a compiler that knows the arrays to be apart may schedule it."""
        value = f"t{len(self.deferred)}"
        self.deferred.append(f"({self.elements['a'].store} {self.address('a')} {get(value)})")
        return f"(local.set ${value} {self.expression()})"

    def byte(self) -> str:
        return f"(i32.and {TO_I32[self.type].format(self.load('b'))} {const(255)})"

    def accumulate(self) -> str:
        add = "i32x4.add" if self.type == "v128" else f"{self.type}.add"
        return f"(local.set $x ({add} {get('x')} {self.expression()}))"

    def delay(self) -> str:
        return f"(local.set $y {self.load('b')})"

    def store_sometimes(self) -> str:
        inner = self.rng.choice([self.store] * 4 + [self.store_sometimes, self.divide])
        arms = [inner(), self.rng.choice(["", "", self.store()])]
        if self.flawed():
            arms.reverse()
        return f"(if (i32.lt_u {self.byte()} {const(100)}) (then {arms[0]}) (else {arms[1]}))"

    def check_index(self) -> str:
        compare = self.rng.choice(["ge_u", "gt_u", "eq", "ge_s"])
        leave = self.rng.choice(["(unreachable)", "(br $done)"])
        return f"(if (i32.{compare} {self.index()} {get('k')}) (then {leave}))"

    def search(self) -> str:
        return f"(br_if $done (i32.eqz {self.byte()}))"

    def divide(self) -> str:
        divisor = self.rng.choice([self.byte(), get("k")])
        return step("extra", f"(i32.div_s {self.index()} {divisor})")

    def count_bytes(self) -> str:
        counter = f"(i32.add {get('fixed')} {self.byte()})"
        return f"(i32.store8 {counter} (i32.add (i32.load8_u {counter}) {const(1)}))"

    def body(self) -> list[str]:
        kinds = [self.store, self.accumulate, self.delay, self.store_sometimes, self.check_index]
        kinds += [self.search, self.divide, self.count_bytes, self.store_later]
        weights = [6, 3, 0, 0, 0, 0, 0, 0, 2] if self.simple else [8, 3, 3, 6, 3, 1, 1, 1, 3]
        chosen = self.rng.choices(kinds, weights, k=self.rng.choice([1, 1, 2, 3]))
        outer, seed = self.rng, self.rng.random()
        flawed_turn = outer.randrange(self.turns * 4)
        lines = []
        for turn in range(self.turns):
            self.turn, self.rng = turn, random.Random(seed)
            self.flaw = outer.randint(1, 6) if self.turn == flawed_turn else 0
            self.skewed = self.turn == flawed_turn - self.turns
            lines += [kind() for kind in chosen]
        self.rng, self.turn, self.flaw = outer, 0, 0
        lines += self.deferred[:: outer.choice([1, -1])]
        if len(lines) > 1 and outer.random() < 0.1:
            at = outer.randrange(len(lines) - 1)
            lines[at : at + 2] = lines[at + 1], lines[at]
        return [f"(drop ({self.elements['a'].load} {self.address('a')}))", *lines]

    def counter(self) -> tuple[str, str, str]:
        """What sets the counter up, what steps it, and the condition for going round."""
        rng = self.rng
        t = rng.choice(["i32"] * 5 + ["i64"])
        amount = rng.choice([1, -1]) * rng.choice([1, self.turns, 12])
        order = ["lt_s", "lt_u", "le_s", "le_u"] if amount > 0 else ["gt_s", "gt_u", "ge_s", "ge_u"]
        compare = rng.choice(["ne"] * 4 + order)
        travel = f"(i32.mul {get('n')} {const(amount)})"
        if self.may_run_away and rng.random() < 0.3:
            travel = f"(i32.add {travel} (i32.and {get('k')} {const(1)}))"
        start, travel = FROM_I32[t].format(get("start")), FROM_I32[t].format(travel)
        return (
            f"(local.set $j{t} {start}) (local.set $end{t} ({t}.add {start} {travel}))",
            step(f"j{t}", const(amount, t), t),
            f"({t}.{compare} {get(f'j{t}')} {get(f'end{t}')})",
        )

    def text(self, name: str) -> str:
        set_up, count, go_on = self.counter()
        steps = [count, step("i", const(self.turns))]
        for array, stride in self.strides.items():
            column = self.walks_column and array == "b"
            if not self.indexed:
                steps.append(step(array, get("k") if column else const(stride * self.turns)))
        if self.rng.random() < 0.2:
            loop = [f"(br_if $done (i32.eqz {go_on}))", *self.body(), *steps, "(br $again)"]
        else:
            loop = [*self.body(), *steps, f"(br_if $again {go_on})"]
        digest = const(0, "i64")
        results = [(local, self.type) for local in "xy"] + [(n, "i32") for n in ["a", "i", "extra"]]
        for local, t in results:
            if self.rng.random() < 0.7:
                digest = (
                    f"(i64.add (i64.rotl {digest} (i64.const 9)) {TO_I64[t].format(get(local))})"
                )
        parameters = [f"(param ${p} i32)" for p in [*ARRAYS, "n", "start", "k"]]
        local_types = {"x": self.type, "y": self.type, "f32": "f32", "f64": "f64"}
        local_types |= dict.fromkeys(["i", "fixed", "extra", "ji32", "endi32"], "i32")
        local_types |= {f"t{i}": self.type for i in range(len(self.deferred))}
        local_types |= dict.fromkeys(["ji64", "endi64"], "i64")
        return "\n".join(
            [
                f'(func ${name} (export "{name}") {" ".join(parameters)} (result i64)',
                " ".join(f"(local ${local} {t})" for local, t in local_types.items()),
                f"(local.set $fixed {get('c')})",
                f"(local.set $x {FROM_I32[self.type].format(get('k'))})",
                set_up,
                "(block $done (loop $again",
                *loop,
                f")) {digest})",
            ]
        )


def main() -> None:
    seed, count, pages = map(int, sys.argv[1:4])
    loops = [Loop(random.Random(f"{seed} {i}"), pages == 1).text(f"loop{i}") for i in range(count)]
    memory = f'(memory (export "memory") {pages})'
    Path(sys.argv[4]).write_text("\n".join(["(module", *loops, memory, ")\n"]))


if __name__ == "__main__":
    main()
