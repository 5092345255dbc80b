// Makes a random module, in the text format, self-contained and observable. Its imports become
// definitions, and all that it does is folded into one hash. Each function that it exported is
// exported as (seed: i64) -> i64 instead, and "state" hashes its globals and memories.

// The first line of a definition as nested lists of words. The line may leave lists open.
function parseLine(line) {
    const open = [[]];
    // An index stands in a comment. It serves as the name of what has none.
    const named = line.replace(/^( *\(\w+) \(;(\d+);\)/, "$1 $2").replace(/\(;\d+;\)/g, "");
    for (const [token] of named.matchAll(/\$?"[^"]*"|[()]|[^\s()]+/g)) {
        if (token === "(") {
            const list = [];
            open.at(-1).push(list);
            open.push(list);
        } else if (token === ")") {
            open.pop();
        } else {
            open.at(-1).push(token);
        }
    }
    return open[0][0];
}

const print = (item) => (Array.isArray(item) ? `(${item.map(print).join(" ")})` : item);

const typesOf = (definition, keyword) =>
    definition
        .filter((item) => item[0] === keyword)
        .flatMap((list) => list.slice(1).filter((item) => item[0] !== "$"));

const MIX = "call $mix";
const OBSERVE = {
    i32: `i64.extend_i32_u ${MIX}`,
    i64: MIX,
    f32: `i32.reinterpret_f32 i64.extend_i32_u ${MIX}`,
    f64: `i64.reinterpret_f64 ${MIX}`,
    v128: "call $mix_vector",
};
// Pops a value into the hash.
const observe = (type) => OBSERVE[type] ?? `ref.is_null ${OBSERVE.i32}`;

const HELPERS = `
  (global $hash (mut i64) (i64.const 0))
  (func $mix (param i64)
    (global.set $hash (i64.mul (i64.const 0x9e3779b97f4a7c15)
      (i64.xor (i64.rotl (global.get $hash) (i64.const 23)) (local.get 0)))))
  (func $mix_vector (param v128)
    (call $mix (i64x2.extract_lane 0 (local.get 0)))
    (call $mix (i64x2.extract_lane 1 (local.get 0))))`;

// Pushes a value made from the seed in local 0; undefined for a type that has none to offer.
function argument(type, position) {
    const seed = `(i64.rotr (local.get 0) (i64.const ${position * 8}))`;
    const made = {
        i32: `${seed} i32.wrap_i64`,
        i64: seed,
        f32: `${seed} i32.wrap_i64 f32.convert_i32_s`,
        f64: `${seed} f64.convert_i64_s`,
        v128: `${seed} i64x2.splat (i64x2.replace_lane 1 (i64.mul ${seed} ${seed}))`,
    };
    if (Array.isArray(type)) return type[1] === "null" ? `ref.null ${type[2]}` : undefined;
    const heap = type.replace(/ref$/, "").replace(/^null$/, "none").replace(/^null/, "no");
    return made[type] ?? `ref.null ${heap}`;
}

function standIn([, , quotedName, definition]) {
    const name = quotedName.slice(1, -1);
    let body = "";
    if (definition[0] === "global") body = "(extern.convert_any (ref.i31 (i32.const 1)))";
    else if (name.startsWith("log-") && name !== "log-branch") body = `local.get 0 ${observe(name.slice(4))}`;
    else if (name.endsWith("-catch") || name === "sleep") body = "i32.const 0";
    else if (name === "table-get") body = "ref.null func";
    return print([...definition, body]);
}

function wrapper(name, callee, refuel) {
    const values = typesOf(callee, "param").map(argument);
    if (values.includes(undefined)) return "";
    return `(func (export ${name}) (param i64) (result i64)
      ${refuel}
      ${values.join(" ")} call ${callee[1]}
      ${typesOf(callee, "result").reverse().map(observe).join(" ")} global.get $hash)`;
}

function observeMemory([, name, addressOrSize]) {
    const type = addressOrSize === "i64" ? "i64" : "i32";
    const address = type === "i64" ? "(local.get $at)" : "(i32.wrap_i64 (local.get $at))";
    return `(memory.size ${name}) ${type === "i64" ? "" : "i64.extend_i32_u"}
      (local.set $at (i64.shl (i64.const 16)))
      (loop $next (if (i64.ne (local.get $at) (i64.const 0)) (then
        (local.set $at (i64.sub (local.get $at) (i64.const 8)))
        (call $mix (i64.load ${name} ${address}))
        (br $next))))`;
}

const observeGlobal = ([, name, type]) =>
    `global.get ${name} ${observe(type[0] === "mut" ? type[1] : type)}`;

export function instrument(text) {
    const found = { func: [], global: [], memory: [], export: [] };
    const lines = text.trimEnd().split("\n").slice(0, -1);
    const kept = lines.map((line) => {
        if (!/^ {2}\((import|func|global|memory|export) /.test(line)) return line;
        const definition = parseLine(line);
        if (definition[0] === "import") return standIn(definition);
        found[definition[0]].push(definition);
        return definition[0] === "export" ? "" : line;
    });
    // The generator ends loops by counting down a global, which it refills only as it traps.
    const refuel = text.match(/(i32.const 100\s+global.set \S+)\s+unreachable/)?.[1] ?? "";
    const wrappers = found.export.map(([, name, [kind, target]]) => {
        const callee = kind === "func" && found.func.find((func) => func[1] === target);
        return callee ? wrapper(name, callee, refuel) : "";
    });
    const state = `(func (export "state") (param i64) (result i64) (local $at i64)
      ${found.global.map(observeGlobal).join("\n")}
      ${found.memory.map(observeMemory).join("\n")} global.get $hash)`;
    return [...kept, HELPERS, ...wrappers, state, ")"].join("\n");
}
