#include "alloc/switches.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static unsigned long read_switch(const char *name, unsigned long min, unsigned long max,
                                 unsigned long fallback) {
    static const char ignored[] = " is not a number in its range, so slab ignores it\n";
    const char *text = secure_getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    unsigned long value = strtoul(text, &end, text[1] == 'x' ? 16 : 10);
    if (!*end && value >= min && value <= max)
        return value;
    struct iovec line[] = {{(char *)name, strlen(name)}, {(char *)ignored, sizeof ignored - 1}};
    (void)!writev(STDERR_FILENO, line, COUNT_OF(line));
    return fallback;
}

slab_switches slab_switches_from_environment(void) {
    slab_switches chosen = SLAB_DEFAULTS;
    chosen.cache = (unsigned)read_switch("SLAB_CACHE", 0, CACHE_MAX, chosen.cache);
    chosen.drain = (unsigned)read_switch("SLAB_DRAIN", 1, DRAIN_MAX, chosen.drain);
    uint64_t classes = read_switch("SLAB_DIRECT_CLASSES", 0, ALL_CLASSES, ALL_CLASSES);
    chosen.direct_refill = read_switch("SLAB_DIRECT_REFILL", 0, 1, 1) ? classes << 1 : 0;
    chosen.huge_pages = read_switch("SLAB_HUGE_PAGES", 0, 1, chosen.huge_pages);
    chosen.timer = read_switch("SLAB_TIMER", 0, 1, chosen.timer);
    return chosen;
}
