// For tests that run a daemon in their scratch folder, with a key for window-post at 2KiB in
// `keys`. $DAEMON and $CLIENT may name another flavour's assay-service.
#pragma once

#include "service/load/request.h"
#include "service/rpc/client.h"
#include "testing/run.h"

// For shell commands.
#define CLIENT "\"$CLIENT\" client unix:d.sock "
#define SPARSE " window-post --sector-size 2KiB "

void harness_open(void);
// A daemon that still runs must end cleanly on SIGTERM, which is when a sanitizer reports leaks.
void harness_close(void);
#define DAEMON_SUITE(name)                                                                         \
    TestSuite(name, .init = harness_open, .fini = harness_close, .timeout = 3000)

// Waits until it listens, on d.sock unless the options say otherwise. Gives the address.
const char *daemon_start(const char *options);
void daemon_signal(int number);
// Gives its exit status.
int daemon_wait(void);
const char *daemon_log(void);
void await_log(const char *words);
// The resident KiB of each of its processes.
const char *daemon_memory(void);
size_t daemon_files(void);
// Loads that key, and stops its worker, so that jobs stay where they are until SIGCONT.
pid_t hold_worker(const char *id);

// For a sparse sector of 2KiB, with memory that lasts.
const proof_order *sparse_order(proof_kind kind);
const filecoin_verifier *window_post_verifier(void);
proof_request sparse_request(proof_kind kind, const char *id);
// Fails the test unless the call gives that code. The response lasts, and `last_error` has the
// rest.
void *expect_call(call_code code, method which, const void *message);
extern reason last_error;
void submit(const char *id);
const proof_result *await_result(const char *id);
void assert_valid(const proof_result *result);
// Until GetStatus shows that many jobs, waiting or running.
void await_jobs(size_t count);
