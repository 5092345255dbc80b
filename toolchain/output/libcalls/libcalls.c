/* One object for each ABI. An image takes only the functions that it calls. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "bytes.c"
#include "float.c"
#if UINTPTR_MAX == UINT32_MAX
#include "integer.c"
#endif
/* NOLINTEND(bugprone-suspicious-include) */
