// A process that has crash_log.c in it, linked or preloaded, and this variable in its environment,
// writes its stack to that file when it crashes. The first process to do so wins.
//
// A line is a frame: its offset in hexadecimal, a tab, its symbol if known, a tab, its file's path.
#pragma once

#define CRASH_LOG_VARIABLE "ASSAY_CRASH_LOG"
#define CRASH_LOG_LIBRARY "libassay-crash.so"
// Makes one that hangs do the same.
#define CRASH_LOG_SIGNAL SIGUSR2
