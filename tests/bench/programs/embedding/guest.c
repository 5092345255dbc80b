/* The guest of the call benchmarks. */
__attribute__((import_module("env"), import_name("add"))) int host_add(int a, int b);

__attribute__((export_name("add"))) int add(int a, int b) {
    return (int)((unsigned)a + (unsigned)b);
}

__attribute__((export_name("call_host"))) int call_host(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum = host_add(sum, 1);
    return sum;
}
