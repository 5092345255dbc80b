// Binaryen's wasm-opt, in this process: starting Node for each module would cost far more than
// the work. The package's API has no fuzzer, so this runs its program through Emscripten's hooks.
import fs from "node:fs";
import { createRequire } from "node:module";

const script = fs.readFileSync(new URL("bin/wasm-opt", import.meta.resolve("binaryen")), "utf8");
const body = `${script.replace(/^#!.*/, "")}; return { callMain, findWasmBinary };`;
const start = new Function("Module", "require", "__dirname", body);
let compiled;

// Resolves to a function that takes wasm-opt's arguments. Its memory grows with each call.
export function startWasmOpt() {
    let messages = "";
    function writeSync(fd, bytes, ...rest) {
        if (fd !== process.stderr.fd) return fs.writeSync(fd, bytes, ...rest);
        const [offset = 0, size = bytes.length] = rest;
        messages += Buffer.from(bytes.subarray(offset, offset + size));
        return size;
    }
    const require = (name) =>
        name === "node:fs" ? { ...fs, writeSync } : createRequire(import.meta.url)(name);

    return new Promise((resolve) => {
        const hooks = {
            noInitialRun: true,
            async instantiateWasm(imports, receive) {
                await null; // until `program` is set
                compiled ??= new WebAssembly.Module(program.findWasmBinary());
                receive(new WebAssembly.Instance(compiled, imports));
            },
            onRuntimeInitialized: () =>
                resolve((...words) => {
                    messages = "";
                    if (program.callMain(words) !== 0) throw new Error(`wasm-opt: ${messages}`);
                }),
        };
        const program = start(hooks, require, ".");
    });
}
