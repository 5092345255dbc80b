/* Gives fuzz_metadata a little of each thing that DWARF and a profile describe. */
static int square(int x) {
    return x * x;
}

/* Named as Rust would. */
static int classify(int x) __asm__("_RINvCs1_5crate8classifyFG_RL0_hEuE");

__attribute__((noinline)) static int classify(int x) {
    switch (x % 5) {
    case 0: return square(x);
    case 1: return x / 3;
    case 2: return x ^ 9;
    default: return -x;
    }
}

#line 1 "elsewhere/sum.c"
__attribute__((export_name("sum"))) int sum(int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += i % 2 ? classify(i) : square(total % 7);
    return total;
}
