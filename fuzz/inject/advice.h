// Advice about huge pages is noted here and never reaches the kernel, so it can be seen whatever
// the machine's settings. The target is linked with --wrap=madvise and --wrap=munmap.
#pragma once

typedef enum { ADVISED_NOTHING, ADVISED_HUGE, ADVISED_SMALL } page_advice;

// The latest for that address.
page_advice advice_for(const void *address);
// For a scene that looks at malloc's blocks, whose unmapping is not seen.
void advice_forget(void);
