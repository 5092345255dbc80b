/* All that newlib's semihosting start-up code lacks on a Cortex-M: a first stack, and its own
 * address. */
void start(void) __asm__("_start");

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*reset)(void);
} vectors = {(void *)0x20004000, start};
