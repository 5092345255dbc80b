/* The smallest guest: it needs no C library, and calls one function of the host. */
#define EXPORT(name) __attribute__((export_name(#name))) name

__attribute__((import_module("env"), import_name("log"))) void host_log(int value);

int EXPORT(add)(int a, int b) {
    host_log(a);
    return a + b;
}

int EXPORT(divide)(int a, int b) {
    return a / b;
}
