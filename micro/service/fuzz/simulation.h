// The engine among pretended workers and clients, for its tests and its fuzzer. After every step it
// aborts unless these hold:
//
// - a call is answered once, in UTF-8, and a proof is of the caller's own input, in order;
// - the keys stay within their limit, and no worker has more tasks than it takes;
// - a job is logged once, on one line.
//
// Closing also checks that all work ends once the workers behave, and that no file stays open.
#pragma once

#include "service/engine/engine.h"

typedef struct {
    engine_call call; // first, so that it leads here
    bool waits;
    call_code code;
    void *response; // if it was answered with CODE_OK
    char *error;    // if with another
} pretended_call;

// A key takes as many of these as its sector size's place, from 1.
enum { KEY_UNIT = 1 << 20 };

// A prover takes two partitions for each card. With no cards it takes one, or two of a PoSt.
void simulation_open(const engine_limits *limits, size_t cards);
void simulation_close(void);

// A call lasts until the simulation is closed.
pretended_call *send_bytes(method which, const uint8_t *bytes, size_t size);
pretended_call *send_message(method which, const void *message);
// Sends SubmitProof or Prove.
pretended_call *send_request(method which, const proof_request *request);
// Sends a call that has only a job's or circuit's id, or nothing.
pretended_call *send_id(method which, const char *id, uint64_t timeout_ms);
// A request whose fields are in order, but whose input can only be pretended to be read. It lasts
// until the next.
proof_request stand_in(proof_kind kind, const char *id, uint64_t content);
// Of Prove or AwaitProof. NULL if there is none.
const proof_result *result_of(const pretended_call *one);
// Does nothing unless it waits.
void leave(pretended_call *one);

size_t tasks_of(size_t worker);
bool is_alive(size_t worker);
bool is_dismissed(size_t worker);
// These answer the task at that place among those that the worker has, the oldest first. A reader
// that succeeds really reads.
void finish_task(size_t worker, size_t place, status outcome);
void pretend_to_read(size_t reader, sector_size size, size_t partitions);
// Ends the process, whether or not it was dismissed.
void end_worker(size_t worker);

void pass_time(uint64_t nanoseconds);
void stop_daemon(void);
bool daemon_is_done(void);
// Lets every worker succeed, until none has anything to do.
void settle(void);
