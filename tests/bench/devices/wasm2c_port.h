/* What wasm2c's runtime needs on bare metal. TRIMMED also spares it the C library's abort(). */
#include <setjmp.h>
#include <stdlib.h>

#undef sigsetjmp
#undef siglongjmp
#define sigsetjmp(buffer, mask) setjmp(buffer)
#define siglongjmp longjmp

#ifdef TRIMMED
#define abort __builtin_trap
#endif
