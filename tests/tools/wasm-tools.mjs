// The packages of package.json, for scripts in other folders, from which Node would not find them.
import { fileURLToPath } from "node:url";

export { parse, print } from "@bytecodealliance/jco-transpile/wasm-tools";
export const wasmOpt = fileURLToPath(new URL("bin/wasm-opt", import.meta.resolve("binaryen")));
