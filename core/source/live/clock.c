#include "source/live/clock.h"

#include <time.h>

static int64_t now_ns(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t clock_now_ms(void)
{
    return now_ns() / 1000000;
}

int64_t clock_backoff_ms(unsigned failures)
{
    int64_t delay = failures < 7 ? (SECOND_MS / 4) << failures : 30 * SECOND_MS;
    return delay - now_ns() % (delay / 4);
}
