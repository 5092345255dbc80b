"""The benchmark programs, in the groups that are reported together."""

from dataclasses import replace

from guests import CProgram, Esbuild, GoProgram, Program, RustProgram

EMPTY = CProgram("empty", "empty.c", wasm_flags=["-Wl,--export=_Exit"])

APPLICATIONS = [
    CProgram(
        "sqlite",
        "applications/sqlite.c",
        npm={"sqlite": "better-sqlite3@12.11.1"},
        library=["{sqlite}/deps/sqlite3/sqlite3.c"],
        flags=[
            "-I{sqlite}/deps/sqlite3",
            "-DSQLITE_OS_OTHER",
            "-DSQLITE_THREADSAFE=0",
            "-DSQLITE_TEMP_STORE=3",
            "-DSQLITE_OMIT_LOCALTIME",
        ],
    ),
    CProgram("png", "applications/image.c"),
    CProgram("jpeg", "applications/image.c", flags=["-DJPEG"]),
    CProgram("xxhash", "applications/xxhash.c"),
    CProgram(
        "lz4",
        "applications/lz4.c",
        npm={"lz4": "lz4@0.6.5"},
        library=["{lz4}/deps/lz4/lib/lz4.c", "{lz4}/deps/lz4/lib/lz4hc.c"],
        flags=["-I{lz4}/deps/lz4/lib"],
    ),
    CProgram(
        "tree-sitter",
        "applications/tree-sitter.c",
        npm={"core": "tree-sitter@0.21.1", "json": "tree-sitter-json@0.24.8"},
        library=["{core}/vendor/tree-sitter/lib/src/lib.c", "{json}/src/parser.c"],
        flags=["-I{core}/vendor/tree-sitter/lib/include", "-I{core}/vendor/tree-sitter/lib/src"],
        wasm_flags=["-Ddup(descriptor)=-1"],
    ),
    CProgram(
        "duktape",
        "applications/duktape.c",
        library=["/usr/share/duktape/duktape.c"],
        flags=["-I/usr/share/duktape"],
        wasm_flags=["-I{programs}/applications/wasi", "-Wl,-z,stack-size=1048576"],
    ),
]

LOOPS = [
    CProgram(name, f"loops/{name}.c")
    for name in ["gemm", "jacobi-2d", "floyd-warshall", "fir", "blend", "mix", "sad", "xorshift"]
]

SIMD = [
    replace(program, name=f"{program.name}-simd", wasm_flags=["-msimd128"])
    for program in APPLICATIONS + LOOPS
    if program.name in {"jpeg", "gemm", "floyd-warshall", "blend"}
]

# The compiler is not tuned on these. They show whether its gains carry over.
HELD_OUT = [
    CProgram("c++-containers", "held_out/containers.cpp", flags=["-fno-exceptions"]),
    RustProgram("rust-collections", "held_out/collections.rs"),
    RustProgram("rust-signal", "held_out/signal.rs"),
    GoProgram("go-routes", "held_out/routes.go"),
    CProgram("resize-simd", "held_out/resize.c", wasm_flags=["-msimd128"]),
    CProgram("physics", "held_out/physics.c"),
]

GROUPS: dict[str, list[Program]] = {
    "applications": [*APPLICATIONS],
    "loops": [*LOOPS],
    "simd": [*SIMD],
    "go": [GoProgram(f"go-{name}", f"applications/{name}.go") for name in ["records", "text"]],
    "held-out": HELD_OUT,
    "large": [Esbuild("esbuild", "0.27.2")],
}
DEFAULT_GROUPS = ["applications", "loops", "simd"]
TRAINABLE_GROUPS = ["applications"]  # these have a second input to record a profile on
