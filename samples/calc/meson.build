# Give Meson the SDK's lib/pkgconfig with --pkg-config-path; to cross-compile, give it
# lib/ingot/TARGET/pkgconfig.
project('calc', 'c')

runtime = dependency('ingot')
ingot = find_program(runtime.get_variable('ingot').replace('\\ ', ' '), native: true)
clang = find_program('clang-22', 'clang', native: true)

wasm = custom_target(input: 'guest.c', output: 'calc.wasm',
  command: [clang, '--target=wasm32', '-O2', '-nostdlib', '-Wl,--no-entry', '@INPUT@',
            '-o', '@OUTPUT@'])
calc = custom_target(input: wasm, output: ['calc.o', 'calc.h'],
  command: [ingot, 'compile', runtime.get_variable('ingot_flags').split(), '@INPUT@',
            '-o', '@OUTPUT0@', '--header', '@OUTPUT1@'])

test('calc', executable('app', 'main.c', calc, dependencies: runtime))
