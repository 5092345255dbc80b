// A package of package.json, for scripts in other folders, from which Node would not find it.
export { parse, print } from "@bytecodealliance/jco-transpile/wasm-tools";
