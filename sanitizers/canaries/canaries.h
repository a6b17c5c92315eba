// Deliberate faults, each of which a sanitizer must report. Each gives what it wrongly read.
#pragma once

int arena_overflow(void);
int arena_use_after_drop(void);
int pool_overflow(void);
int pool_use_after_drop(void);
