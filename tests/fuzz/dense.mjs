// Random modules that are all arithmetic, loops and accesses near the end of memory. This is where
// an optimiser can narrow, merge, move or drop an access, and so change where a program traps.
import { readFileSync } from "node:fs";
import { chooser, randomBytes } from "./random.mjs";

const PAGE = 65536;
const ROW = /^OP\(\w+, \w+, \w+, "(.+?)", (NONE|LANE|ACCESS\w*), \((.+?)\), \((\w+)\), (\d+)/gm;
const table = readFileSync(new URL("../../toolchain/wasm/opcodes.def", import.meta.url), "utf8");
const OPERATIONS = [...table.matchAll(ROW)]
    .filter(([row]) => !/VARIES|VOID\), \(|relaxed|wait|notify/.test(row))
    .map(([row, text, immediate, operands, result, size]) => ({
        text,
        lanes: !immediate.endsWith("LANE") ? 0 : 16 / size < 32 ? 16 / size : +text.match(/x(\d+)/)[1],
        operands: operands.toLowerCase().split(", "),
        result: result.toLowerCase(),
        size: Number(size),
        isAtomic: row.includes("atomic"),
    }));

const INTEGERS = [0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 63, 127, 128, 255, 0xff00, 0xffff, -1, -256];
const FLOATS = ["0", "-0", "1", "-1", "0.5", "2", "inf", "-inf", "nan", "0x1p31", "0x1p-140"];
const CONSTANTS = {
    i32: [...INTEGERS, "0x7fffffff", "0x80000000"],
    i64: [...INTEGERS, "0xffffffff", "0x100000000", "0x8000000000000000"],
    f32: FLOATS,
    f64: [...FLOATS, "0x1p63", "0x1p-1070"],
};

// Engines may differ in the NaN that arithmetic gives, so it becomes zero.
function withoutNan(text, type, code) {
    if (!/^f.*\.(add|sub|mul|div|sqrt|min|max|ceil|floor|trunc|nearest|..*mote)/.test(text)) return code;
    const shape = text.split(".")[0];
    const [value, again] = [`(local.tee $t_${type} ${code})`, `(local.get $t_${type})`];
    const isNumber = `(${shape}.eq ${again} ${again})`;
    return type === "v128" ? `(v128.and ${value} ${isNumber})` : `(select ${value} (${type}.const 0) ${isNumber})`;
}

export function denseModule(seed, features) {
    const { below, pick, weighted } = chooser(`dense ${seed}`);
    const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join(" ");
    const has = (feature) => features.includes(feature) && below(2);
    const A = has("memory64") ? "i64" : "i32";
    const limits = has("threads") ? "1 2 shared" : pick(["1", "1 1", "1 2"]);
    const atomics = has("threads");
    const types = pick([["i32"], ["i32", "i64"], ["i32", "i64", "f32", "f64"], ["i32", "i64", "f32", "f64", "v128"]]);
    const usable = OPERATIONS.filter(
        ({ operands, result, isAtomic }) =>
            [...operands, result].every((type) => [...types, "address", "void"].includes(type)) &&
            (atomics || !isAtomic),
    );
    let inLoop = false;

    const at = (value) => `(${A}.const ${value})`;
    const small = (mask, depth) => {
        const masked = `(i32.and ${value("i32", depth)} (i32.const ${mask}))`;
        return A === "i64" ? `(i64.extend_i32_u ${masked})` : masked;
    };

    function constant(type) {
        if (type !== "v128") return `(${type}.const ${pick(CONSTANTS[type])})`;
        return `(v128.const i32x4 ${times(4, () => pick([0, -1, pick(CONSTANTS.i32)]))})`;
    }

    function address(size, depth) {
        const base = `(local.get ${pick(["$p", "$p", "$q"])})`;
        return weighted(
            [8, () => base],
            [4, () => `(${A}.add ${base} ${at(size * (below(7) - 4))})`],
            [2, () => `(${A}.sub ${base} ${small(15, depth - 1)})`],
            [1, () => `(select (local.get $p) (local.get $q) ${value("i32", depth - 1)})`],
            [1, () => at(PAGE - size - below(32) + (below(8) ? 0 : 32))],
            [inLoop ? 24 : 0, () => `(${A}.add ${base} (${A}.mul (local.get $i) ${at(size)}))`],
        );
    }

    function apply({ text, lanes, operands, result, size, isAtomic }, depth) {
        let offset = pick([0, 0, size, below(17)]);
        const inputs = operands.map((type) => {
            if (type !== "address") return value(type, depth - 1);
            if (isAtomic && below(16)) {
                offset &= -size;
                return `(${A}.and ${address(size, depth)} ${at(-size)})`;
            }
            if (below(12)) return address(size, depth);
            offset = PAGE - size - pick([29, 30, 31, 32]);
            return small(31, depth - 1);
        });
        const immediates = `${size ? `offset=${offset}` : ""} ${lanes ? below(lanes) : ""}`;
        return withoutNan(text, result, `(${text} ${immediates} ${inputs.join(" ")})`);
    }

    function operation(type, accesses, depth) {
        const fitting = usable.filter(({ result, size }) => result === type && size > 0 === accesses);
        const plain = fitting.filter(({ isAtomic }) => !isAtomic);
        return apply(pick(below(4) ? plain : fitting), depth);
    }

    function value(type, depth) {
        const deeper = () => value(type, depth - 1);
        const inner = Number(depth > 0);
        return weighted(
            [3, () => `(local.get $${type})`],
            [3, () => constant(type)],
            [1, () => `(global.get $${type})`],
            [depth < 0 ? 0 : 6, () => operation(type, true, depth)],
            [inner * 18, () => operation(type, false, depth)],
            [inner * 3, () => `(select ${deeper()} ${deeper()} ${value("i32", depth - 1)})`],
            [inner, () => `(if (result ${type}) ${value("i32", depth - 1)} (then ${deeper()}) (else ${deeper()}))`],
            [type === "v128" ? inner * 3 : 0, () => {
                const limit = pick([4, 16, 32]);
                return `(i8x16.shuffle ${times(16, () => below(limit))} ${deeper()} ${deeper()})`;
            }],
        );
    }

    function loop(index) {
        inLoop = true;
        const body = times(1 + below(2), () => statement(index, 0));
        inLoop = false;
        const step = (name) => `(local.set ${name} (${A}.add (local.get ${name}) ${at(pick([-8, -4, -1, 1, 4]))}))`;
        return `(local.set $n ${small(pick([7, 63]), 0)}) (local.set $i ${at(0)})
          (loop ${body} ${below(3) ? "" : step("$q")}
            (br_if 0 (${A}.lt_u (local.tee $i (${A}.add (local.get $i) ${at(1)})) (local.get $n))))`;
    }

    function statement(index, nesting) {
        const type = pick(types);
        const nested = () => statement(index, nesting - 1);
        const length = () => pick([at(below(33)), small(31, 0)]);
        const outer = Number(nesting > 0);
        return weighted(
            [12, () => operation("void", true, 2)],
            [6, () => `(local.set $${type} ${value(type, 3)})`],
            [4, () => `(global.set $${type} ${value(type, 2)})`],
            [2, () => `(drop ${value(type, 1)})`],
            [1, () => `(memory.copy ${address(4, 0)} ${address(4, 0)} ${length()})`],
            [1, () => `(memory.fill ${address(4, 0)} ${value("i32", 0)} ${length()})`],
            [limits.startsWith("1 2") ? outer : 0, () => `(drop (memory.grow ${small(1, 0)}))`],
            [index && 1, () => `(local.set $i32 (call $f${below(index)} ${variables("local.get")}))`],
            [outer * 2, () => `(if ${value("i32", 1)} (then ${nested()}) (else ${nested()}))`],
            [outer * 2, () => `(block ${nested()} (br_if 0 ${value("i32", 1)}) ${nested()})`],
            [outer * 4, () => loop(index)],
        );
    }

    const typeOf = (name) => (types.includes(name) ? name : A);
    const variables = (keyword, typed) =>
        ["p", "q", ...types].map((name) => `(${keyword} $${name} ${typed ? typeOf(name) : ""})`).join(" ");
    const nearEnd = (name) =>
        `(local.set ${name} (${A}.sub (${A}.shl (memory.size) ${at(16)})
          (${A}.and (local.get ${name}) ${at(pick([31, 127, 255, 511]))})))`;
    const func = (index) => `
  (export "f${index}" (func $f${index}))
  (func $f${index} ${variables("param", true)} (result i32)
    (local $i ${A}) (local $n ${A}) ${types.map((type) => `(local $t_${type} ${type})`).join(" ")}
    ${nearEnd("$p")} ${nearEnd("$q")}
    ${times(1 + below(4), () => statement(index, 1))}
    ${types.map((type) => `(global.set $${type} (local.get $${type}))`).join(" ")}
    ${value("i32", 2)})`;

    const data = randomBytes(`data ${seed}`, 512).map((byte) => pick([byte, byte, 0, 0xff]));
    return `(module
  (memory $memory ${A === "i64" ? "i64 " : ""}${limits})
  (data ${at(PAGE - data.length)} "${data.toString("hex").replace(/../g, "\\$&")}")
${types.map((type) => `  (global $${type} (mut ${type}) ${constant(type)})`).join("\n")}
${times(3, func)}
)`;
}
