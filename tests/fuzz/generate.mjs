// Writes random modules, each with a script in the spec suite's JSON form that holds what this
// Node's V8 made of it: results, traps, and globals and memory after each call.
//
// usage: generate.mjs FOLDER FIRST_SEED COUNT
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { parse, print, wasmOpt } from "../tools/wasm-tools.mjs";
import { instrument } from "./instrument.mjs";

const ALWAYS = ["sign-ext", "mutable-globals", "nontrapping-float-to-int", "simd", "multivalue"];
// Each is on for half of the seeds, if V8 accepts its probe.
const OPTIONAL = [
    [["bulk-memory", "bulk-memory-opt"], ""],
    [["reference-types", "call-indirect-overlong", "gc"], "(type (struct))"],
    [["reference-types", "exception-handling"], "(func try_table end)"],
    [["tail-call"], "(func return_call 0)"],
    [["threads"], "(memory 1 1 shared)"],
    [["memory64"], "(table i64 1 funcref)"],
    [["multimemory"], "(memory 1) (memory 1)"],
    [["extended-const"], "(global i32 (i32.add (i32.const 1) (i32.const 1)))"],
];

// V8's words, and the spec's. An empty one stands for several traps that V8 does not tell apart.
const TRAPS = [
    [/^unreachable/, "unreachable"],
    [/(divide|remainder) by zero/, "integer divide by zero"],
    [/divide result unrepresentable/, "integer overflow"],
    [/array element access out of bounds/, "out of bounds array access"],
    [/illegal cast/, "cast failure"],
    [/dereferencing a null|rethrowing null/, "null"],
    [/float unrepresentable|table index|element segment|null function|signature/, ""],
    // An atomic access can be both, and then either trap is right.
    [/memory access out of bounds|data segment|unaligned/, ""],
];

const randomBytes = (label, outputLength) =>
    createHash("shake256", { outputLength }).update(label).digest();

async function supportedFeatures() {
    const supported = [];
    for (const [features, probe] of OPTIONAL) {
        const accepted = WebAssembly.validate(await parse(`(module ${probe})`));
        if (!accepted) console.log(`skipped: Node ${process.version} lacks ${features.at(-1)}`);
        supported.push(accepted ? features : []);
    }
    return supported;
}

async function randomModule(seed, supported, scratch) {
    const [choice, size] = randomBytes(`options ${seed}`, 2);
    const features = [...ALWAYS, ...supported.filter((_, i) => (choice >> i) & 1).flat()];
    const exnref = features.includes("exception-handling") && size & 1 ? ["--emit-exnref"] : [];
    const flags = [...features.map((name) => `--enable-${name}`), ...exnref];
    writeFileSync(scratch, randomBytes(`module ${seed}`, 4096 + size * 128));
    const command = [wasmOpt, scratch, "-ttf", ...flags, "--denan", "-g", "-o", scratch];
    execFileSync(process.execPath, command, { stdio: "pipe" });
    const text = await print(readFileSync(scratch));
    rmSync(scratch);
    return parse(instrument(text));
}

// The assertion for what `error` shows, or undefined if V8 met a limit of its own.
function failure(error) {
    if (error instanceof WebAssembly.Exception) return { type: "assert_exception" };
    const trap = TRAPS.find(([words]) => words.test(error.message));
    if (error instanceof WebAssembly.RuntimeError && trap) return { type: "assert_trap", text: trap[1] };
    if (error instanceof RangeError || /too large/.test(error.message)) return undefined;
    throw error;
}

const i64 = (value) => ({ type: "i64", value: BigInt.asUintN(64, value).toString() });

function invoke(exports, field, seed) {
    const action = { type: "invoke", field, args: [i64(seed)] };
    try {
        return { type: "assert_return", action, expected: [i64(exports[field](seed))] };
    } catch (error) {
        const assertion = failure(error);
        return assertion && { ...assertion, action };
    }
}

function record(bytes, filename) {
    const module = new WebAssembly.Module(bytes);
    let exports;
    try {
        exports = new WebAssembly.Instance(module).exports;
    } catch (error) {
        const trapped = failure(error)?.type === "assert_trap";
        const type = trapped ? "assert_uninstantiable" : "module_definition";
        return [{ type, filename, text: "" }];
    }
    const commands = [{ type: "module", filename }];
    for (const field of Object.keys(exports).filter((name) => name !== "state")) {
        const bits = randomBytes(`${filename} ${field}`, 9);
        // Small arguments reach further than large ones, which mostly trap.
        const call = invoke(exports, field, bits.readBigUInt64LE() >> BigInt(bits[8] % 64));
        if (!call) break;
        commands.push(call, invoke(exports, "state", 0n));
    }
    return commands;
}

const [folder, first, count] = process.argv.slice(2);
const supported = await supportedFeatures();
// The generator uses both kinds of exception instruction in one module.
if (supported.flat().includes("exception-handling"))
    setFlagsFromString("--wasm-allow-mixed-eh-for-testing");
mkdirSync(folder, { recursive: true });
for (let seed = Number(first); seed < Number(first) + Number(count); seed++) {
    const name = `random-${seed}`;
    const bytes = await randomModule(seed, supported, join(folder, `${name}.tmp`));
    const commands = record(bytes, `${name}.wasm`).map((command, i) => ({ ...command, line: i + 1 }));
    writeFileSync(join(folder, `${name}.wasm`), bytes);
    writeFileSync(join(folder, `${name}.json`), JSON.stringify({ source_filename: name, commands }));
}
