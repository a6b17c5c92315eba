// assay serve and assay client. Their work needs gRPC, so assay only checks their options, and then
// becomes assay-service, which is linked with the same options and with the functions that do it.
#pragma once

#include "cli/filecoin/keys.h"
#include "service/protocol/address.h"

#define SERVICE_PROGRAM "assay-service"

#define CLIENT_ACTION_WORDS "single|batch|status|preload|evict|metrics|cancel"
// In the order of the protocol's numbers, from 1.
#define PRIORITY_WORDS "low|normal|high|critical"

typedef struct {
    const char *listen, *folder, *device, *key_memory, *queue_memory, *request_limit;
    text_list preloads;
    int64_t card_mib, queue_jobs, kept_results;
    double kept_seconds, hung_seconds;
    tls_files tls;
} serve_options;

typedef struct {
    daemon_access access;
    const char *folder, *output, *priority, *request_id;
    int64_t count, concurrency; // 0 unless they were given
    int64_t partition;          // -1 unless it was
} client_options;

extern serve_options serve_given;
extern client_options client_given;
extern const command serve_command, client_command;

// From hand_over.c in assay, and from serve.c and client.c in assay-service.
int serve_run(const text_list *operands);
int client_run(const text_list *operands);
