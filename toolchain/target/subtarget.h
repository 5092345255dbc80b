/* LLVM's tables of CPUs and features. Its C API can neither check a name nor say what one implies.
 */
#ifndef TARGET_SUBTARGET_H
#define TARGET_SUBTARGET_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The strings are static. A CPU has no description. */
typedef struct subtarget_entry {
    const char *name, *description;
    bool enabled;
} subtarget_entry;

typedef void subtarget_visitor(void *data, subtarget_entry entry);

/* Visit in alphabetical order. The back ends are registered, and `cpu` and `features` are valid. */
void subtarget_visit_cpus(const char *triple, subtarget_visitor *visit, void *data);
void subtarget_visit_features(const char *triple, const char *cpu, const char *features,
                              subtarget_visitor *visit, void *data);

#ifdef __cplusplus
}
#endif

#endif
