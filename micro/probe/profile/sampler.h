// The kernel's records of what our children run, from their exec on: samples, mappings, and threads
// as they start, stop and end. An ordinary user may have all of these. There is one sampler at a
// time.
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/status.h"
#include "os/text.h"

// How every sample begins. One of SAMPLE_STACK goes on as a `stack_record`.
typedef struct {
    struct perf_event_header header;
    uint64_t address;
    uint32_t process, thread;
    uint64_t time_ns, event_id;
} sample_record;

// Of the thread's user-space side, even if it was in the kernel. It ends early if `abi` is 0.
typedef struct {
    sample_record sample;
    uint64_t abi, frame_pointer, stack_pointer, address, size;
    uint64_t words[]; // `size` bytes, and then how many of them are real
} stack_record;

// How every other record ends.
typedef struct {
    uint32_t process, thread;
    uint64_t time_ns, event_id;
} record_origin;

record_origin origin_of(const struct perf_event_header *record);

// Time is sampled only outside the kernel, and stacks within it too where that is allowed.
typedef enum { SAMPLE_TIME, SAMPLE_STACK, SAMPLE_COUNT } sample_kind;

typedef struct {
    sample_kind kind;
    const char *name; // of what a SAMPLE_COUNT counts
    double period;    // the nanoseconds or events that one sample stands for
} sampled_event;

// For children on the CPUs that we may now run on. `turn_cpu_ns` is about how much work there will
// be between `sampler_listen` and `sampler_read`.
status sampler_open(double turn_cpu_ns, reason *why);
// Gives false if records were lost.
bool sampler_close(void);
const sampled_event *sampler_event(const sample_record *sample);

// Whoever waits for a child calls `sampler_drain` at least every `sampler_patience_ms`, which is
// `usual_ms` if there is no sampler.
int sampler_patience_ms(int usual_ms);
void sampler_drain(void);

// Samples are kept only from here to the next `sampler_read`, which leaves out builds and set-up.
void sampler_listen(void);
// Gives the records since the last call, in order of time.
void sampler_read(void (*take)(void *context, const struct perf_event_header *record),
                  void *context);
