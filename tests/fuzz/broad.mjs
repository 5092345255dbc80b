// Random modules from Binaryen: every kind of type, section and control flow.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { print } from "../tools/wasm-tools.mjs";
import { chooser, randomBytes } from "./random.mjs";

const ALWAYS = ["sign-ext", "mutable-globals", "nontrapping-float-to-int", "simd", "multivalue"];
const NEEDS = {
    "bulk-memory": ["bulk-memory-opt"],
    gc: ["reference-types", "call-indirect-overlong"],
    "exception-handling": ["reference-types"],
};

// Binaryen gives a memory 16 pages, masks most addresses with 15, and adds offsets of up to 22.
function aimAtEnd(text, start) {
    return text
        .replace(/^( {2}\(memory .*) 16 17/gm, "$1 1 2")
        .replace(/(i32|i64)\.const 15\s+i\d\d\.and/g, start ? `$& $1.const ${start} $1.add` : "$&")
        .replace(/^( {2}\(data .*\(i\d\d\.const) 0\)/m, `$1 ${start && 65536 - 64})`);
}

export async function broadModule(seed, features, wasmOpt, scratch) {
    const { below, pick } = chooser(`broad ${seed}`);
    const enabled = [...ALWAYS, ...features.flatMap((name) => [name, ...(NEEDS[name] ?? [])])];
    const flags = enabled.map((name) => `--enable-${name}`);
    if (features.includes("exception-handling") && below(2)) flags.push("--emit-exnref");
    writeFileSync(scratch, randomBytes(`module ${seed}`, 1024 + below(pick([2048, 4096, 8192]))));
    wasmOpt(scratch, "-ttf", ...flags, "--denan", "-g", "-o", scratch);
    const text = await print(readFileSync(scratch));
    rmSync(scratch);
    return aimAtEnd(text, below(2) && 65536 - pick([24, 32, 40]));
}
