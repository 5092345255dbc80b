#include "guests/guest.h"

uint32_t host_run(uint32_t rounds);

uint32_t host_run(uint32_t rounds) {
    return run(rounds);
}
