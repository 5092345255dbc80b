"""Modules that grow in one dimension each, to show whether compile time has a cliff."""

from collections.abc import Callable, Sequence

I32 = b"\x7f"
BLOCK, LOOP, IF, END = b"\x02\x40", b"\x03\x40", b"\x04\x40", b"\x0b"


def leb(number: int) -> bytes:
    """Unsigned LEB128."""
    return bytes([number & 0x7F | 0x80]) + leb(number >> 7) if number >> 7 else bytes([number])


def vector(items: Sequence[bytes]) -> bytes:
    return leb(len(items)) + b"".join(items)


def sized(payload: bytes) -> bytes:
    return leb(len(payload)) + payload


def get(local: int) -> bytes:
    return b"\x20" + leb(local)


def load(offset: int) -> bytes:
    """The word at this offset from the parameter. No optimiser can know it."""
    return get(0) + b"\x28\x02" + leb(4 * offset)


def store(offset: int, value: bytes) -> bytes:
    return get(0) + value + b"\x36\x02" + leb(4 * offset)


def module(bodies: Sequence[bytes], local_count: int = 0, data: bytes = b"") -> bytes:
    """Functions of type (i32) -> (), of which the last is exported, and a memory."""
    declared = vector([leb(local_count) + I32])
    sections = {
        1: [b"\x60\x01" + I32 + b"\x00"],
        3: [b"\x00"] * len(bodies),
        5: [b"\x00" + leb(len(data) // 65536 + 16)],
        7: [sized(b"f") + b"\x00" + leb(len(bodies) - 1)],
        10: [sized(declared + body + END) for body in bodies],
        11: [b"\x00\x41\x00" + END + sized(data)],
    }
    return b"\0asm\1\0\0\0" + b"".join(bytes([k]) + sized(vector(v)) for k, v in sections.items())


def guarded_copy(index: int) -> bytes:
    return load(index) + IF + store(index + 1, load(index + 2)) + END


def functions(count: int) -> bytes:
    """Each calls the one before it."""
    calls = [get(0) + b"\x10" + leb(i - 1) if i else b"" for i in range(count)]
    return module([calls[i] + guarded_copy(i) + guarded_copy(i + 3) for i in range(count)])


def blocks(count: int) -> bytes:
    return module([b"".join(map(guarded_copy, range(count)))])


def live_locals(count: int) -> bytes:
    """All are live around a loop."""
    add = b"".join(get(i) + load(i) + b"\x6a\x21" + leb(i) for i in range(1, count + 1))
    keep = b"".join(store(i, get(i)) for i in range(1, count + 1))
    return module([LOOP + add + load(0) + b"\x0d\x00" + END + keep], local_count=count)


def nested_ifs(count: int) -> bytes:
    opening = b"".join(load(i) + IF for i in range(count))
    return module([opening + b"".join(store(i, get(0)) + END for i in range(count))])


def nested_loops(count: int) -> bytes:
    closing = b"".join(store(i, get(0)) + load(i + 1) + b"\x0d\x00" + END for i in range(count))
    return module([LOOP * count + closing])


def branch_table(count: int) -> bytes:
    """An interpreter's loop."""
    dispatch = load(0) + b"\x0e" + vector([leb(i) for i in range(count)]) + leb(count + 1)
    cases = [END + store(0, load(i + 1)) + b"\x0c" + leb(count - 1 - i) for i in range(count)]
    return module([LOOP + BLOCK * count + dispatch + b"".join(cases) + END])


def data_bytes(count: int) -> bytes:
    return module([b""], data=bytes(range(1, 251)) * (count // 250))


# Each with the smaller of the two sizes that are measured.
SHAPES: dict[str, tuple[Callable[[int], bytes], int]] = {
    "functions": (functions, 500),
    "blocks in a function": (blocks, 1000),
    "live locals": (live_locals, 500),
    "nested ifs": (nested_ifs, 500),
    "nested loops": (nested_loops, 200),
    "br_table targets": (branch_table, 500),
    "bytes of data": (data_bytes, 1_000_000),
}
