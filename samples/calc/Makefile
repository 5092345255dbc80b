# Set PKG_CONFIG_PATH to the SDK's lib/pkgconfig. To cross-compile, set it to
# lib/ingot/TARGET/pkgconfig, and CC to the cross compiler.
WASM_CC ?= clang-22
INGOT := $(shell pkg-config --variable=ingot ingot)
INGOT_FLAGS := $(shell pkg-config --variable=ingot_flags ingot)
INGOT_CFLAGS := $(shell pkg-config --cflags ingot)
INGOT_LIBS := $(shell pkg-config --libs ingot)

app: main.c calc.o calc.h
	$(CC) $(CFLAGS) $(INGOT_CFLAGS) main.c calc.o $(LDFLAGS) $(INGOT_LIBS) -o $@

calc.o calc.h &: calc.wasm
	$(INGOT) compile $(INGOT_FLAGS) $< -o calc.o --header calc.h

calc.wasm: guest.c
	$(WASM_CC) --target=wasm32 -O2 -nostdlib -Wl,--no-entry $< -o $@

clean:
	$(RM) app calc.o calc.h calc.wasm

.PHONY: clean
