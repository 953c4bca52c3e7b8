/* Time for delays and deadlines. */
#ifndef SOURCE_LIVE_CLOCK_H
#define SOURCE_LIVE_CLOCK_H

#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)

/* Since an arbitrary moment. It never goes back. */
int64_t clock_now_ms(void);
/* How long to wait after so many failures in a row: from a quarter of a second, doubling, to half a minute.
 * It varies a little, so that requests that failed together do not return together. */
int64_t clock_backoff_ms(unsigned failures);

#endif
