/* How many threads a compile may use. */
#ifndef BIN_JOBS_H
#define BIN_JOBS_H

enum { MOST_JOBS = 1024 };

/* The cores that affinity and the cgroup allow. Under make or Ninja, only as many as their
 * jobserver can spare: its tokens are held until jobs_release. */
unsigned jobs_acquire(void);

/* Safe in a signal handler, and with nothing held. */
void jobs_release(void);

#endif
