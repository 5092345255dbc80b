#!/usr/bin/env python3
"""Writes a module of random control flow as Go spells it: gotos.py SEED COUNT PAGES OUT.wat

Each function is a loop around a br_table on one local. Its parts jump forward and back by setting
that local, from inside blocks and loops of their own, until a budget of steps runs out.
"""

import random
import sys
from pathlib import Path

VALUES = ["x", "y", "z", "k"]


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.parts = rng.randint(1, 8) if rng.random() < 0.95 else 60  # enough to pin the context

    def value(self) -> str:
        return f"(local.get ${self.rng.choice(VALUES)})"

    def condition(self) -> str:
        return f"(i32.and {self.value()} (i32.const {1 << self.rng.randrange(6)}))"

    def jump(self) -> str:
        known = f"(i32.const {self.rng.randrange(self.parts + 1)})"
        computed = f"(i32.rem_u {self.value()} (i32.const {self.parts}))"
        choose = f"(local.set $pc {self.rng.choice([known] * 5 + [computed])})"
        return self.rng.choice(
            [
                f"(if {self.condition()} (then {choose} (br $dispatch)))",
                f"{choose} (br_if $dispatch {self.condition()})",
                f"{choose} (br_if $dispatch (i32.lt_u {self.value()} {self.value()}))",
                f"(br_if $dispatch {self.condition()})",
            ]
        )

    def statement(self, depth: int) -> str:
        name = self.rng.choice(VALUES)
        address = f"offset={self.rng.randrange(9)} (local.get ${self.rng.choice('ab')})"
        mixed = f"(i32.add (i32.mul {self.value()} (i32.const 37)) {self.value()})"
        choices = [
            lambda: f"(local.set ${name} {mixed})",
            lambda: f"(local.set ${name} (i32.load {address}))",
            lambda: f"(i32.store {address} {mixed})",
            lambda: "(local.set $a (i32.add (local.get $a) (i32.const 4)))",
            lambda: "(drop (memory.grow (i32.const 0)))",
            self.jump,
            self.jump,
        ]
        if depth < 2:
            choices += [
                lambda: f"(if {self.condition()} (then {self.run(depth + 1)}))",
                lambda: f"(loop {self.run(depth + 1)} (br_if 0 {self.condition()}))",
            ]
        return self.rng.choice(choices)()

    def run(self, depth: int) -> str:
        spend = "(local.tee $n (i32.sub (local.get $n) (i32.const 1)))"
        statements = [self.statement(depth) for _ in range(self.rng.randint(1, 4))]
        return " ".join([f"(br_if $done (i32.le_s {spend} (i32.const 0)))", *statements])

    def text(self, name: str) -> str:
        labels = [f"$part{i}" for i in range(self.parts)]
        body = f"(br_table {' '.join(labels)} $done (local.get $pc))"
        for label in labels:
            last = self.rng.choice(["", f"{self.jump()} (br $dispatch)"])
            body = f"(block {label} {body})\n{self.run(0)} {last}"
        digest = "(local.get $pc)"
        for local in [*VALUES, "a", "n"]:
            if self.rng.random() < 0.7:
                digest = f"(i32.add (i32.rotl {digest} (i32.const 5)) (local.get ${local}))"
        parameters = " ".join(f"(param ${p} i32)" for p in ["a", "b", "x", "n", "pc", "k"])
        return f"""(func (export "{name}") {parameters} (result i64) (local $y i32) (local $z i32)
            (local.set $n (i32.and (local.get $n) (i32.const 255)))
            (local.set $pc (i32.rem_u (local.get $k) (i32.const {self.parts + 1})))
            (block $done (loop $dispatch {body})) (i64.extend_i32_u {digest}))"""


def main() -> None:
    seed, count, pages = map(int, sys.argv[1:4])
    functions = [Function(random.Random(f"{seed} {i}")).text(f"loop{i}") for i in range(count)]
    memory = f'(memory (export "memory") {pages})'
    Path(sys.argv[4]).write_text("\n".join(["(module", *functions, memory, ")\n"]))


if __name__ == "__main__":
    main()
