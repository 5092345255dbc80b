/* What main.c times. Each operation is repeated `count` times, and returns how many went right. */
#ifndef EMBEDDING_ENGINE_H
#define EMBEDDING_ENGINE_H

#include <stdbool.h>

/* The files are guest.c and SQLite, each compiled by the engine. */
bool engine_open(const char *small_path, const char *large_path);

int engine_call_guest(int count);
int engine_call_host(int count);
int engine_instantiate_small(int count);
int engine_instantiate_large(int count);
int engine_load_large(int count);

#endif
