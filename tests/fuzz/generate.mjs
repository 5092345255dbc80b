// Writes random modules, and scripts in the spec suite's JSON form that hold what this Node's V8
// made of them: results, traps, and globals and memory after each call.
//
// usage: generate.mjs FOLDER FIRST_SEED COUNT
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { startWasmOpt } from "../tools/wasm-opt.mjs";
import { parse } from "../tools/wasm-tools.mjs";
import { broadModule } from "./broad.mjs";
import { denseModule } from "./dense.mjs";
import { instrument } from "./instrument.mjs";
import { chooser, randomBytes } from "./random.mjs";

const MODULES_PER_SCRIPT = 50;
const CALLS_PER_MODULE = 24;

// By Binaryen's names. Each is on for half of the seeds, if V8 accepts its probe.
const FEATURES = {
    "bulk-memory": "",
    gc: "(type (struct))",
    "exception-handling": "(func try_table end)",
    "tail-call": "(func return_call 0)",
    threads: "(memory 1 1 shared)",
    memory64: "(table i64 1 funcref)",
    multimemory: "(memory 1) (memory 1)",
    "extended-const": "(global i32 (i32.add (i32.const 1) (i32.const 1)))",
};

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

async function supportedFeatures() {
    const supported = [];
    for (const [feature, probe] of Object.entries(FEATURES)) {
        if (WebAssembly.validate(await parse(`(module ${probe})`))) supported.push(feature);
        else console.log(`skipped: Node ${process.version} lacks ${feature}`);
    }
    return supported;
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
    const fields = Object.keys(exports).filter((name) => name !== "state");
    for (let i = 0; fields.length && i < Math.max(fields.length, CALLS_PER_MODULE); i++) {
        const bits = randomBytes(`${filename} ${i}`, 9);
        // Small arguments reach further than large ones, which mostly trap.
        const argument = bits.readBigUInt64LE() >> BigInt(bits[8] % 64);
        const call = invoke(exports, fields[i % fields.length], argument);
        if (!call) break;
        commands.push(call, invoke(exports, "state", 0n));
    }
    return commands;
}

// A command's line is its module's seed, and then three digits for its place.
async function writeScript(folder, first, end, supported) {
    const wasmOpt = await startWasmOpt();
    const commands = [];
    for (let seed = first; seed < end; seed++) {
        const { below } = chooser(`features ${seed}`);
        const features = Object.keys(FEATURES).filter((name) => below(2) && supported.includes(name));
        const path = join(folder, `${seed}.wasm`);
        const text = seed % 2 ? denseModule(seed, features) : await broadModule(seed, features, wasmOpt, path);
        const bytes = await parse(instrument(text));
        writeFileSync(path, bytes);
        commands.push(...record(bytes, `${seed}.wasm`).map((each, i) => ({ ...each, line: seed * 1000 + i })));
    }
    writeFileSync(join(folder, `${first}.json`), JSON.stringify({ source_filename: "random", commands }));
}

const [folder, first, count] = process.argv.slice(2);
const supported = await supportedFeatures();
// Binaryen uses both kinds of exception instruction in one module.
if (supported.includes("exception-handling")) setFlagsFromString("--wasm-allow-mixed-eh-for-testing");
mkdirSync(folder, { recursive: true });
const end = Number(first) + Number(count);
for (let seed = Number(first); seed < end; seed += MODULES_PER_SCRIPT)
    await writeScript(folder, seed, Math.min(seed + MODULES_PER_SCRIPT, end), supported);
