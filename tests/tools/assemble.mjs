// Assembles WebAssembly text, without validating it: assemble.mjs IN.wat OUT.wasm [IN OUT]...
import { readFileSync, writeFileSync } from "node:fs";
import { parse } from "@bytecodealliance/jco-transpile/wasm-tools";

const paths = process.argv.slice(2);
for (let i = 0; i < paths.length; i += 2) {
    try {
        writeFileSync(paths[i + 1], await parse(readFileSync(paths[i], "utf8")));
    } catch (error) {
        console.error(`${paths[i]}: ${error.message}`);
        process.exitCode = 1;
    }
}
