// assay serve --listen ADDRESS --params DIR
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#include "cli/service/commands.h"
#include "service/daemon.h"

// Units are binary however they are spelt, and a bare number is of MiB, as in other options.
static status read_size(size_t *bytes, const char *name, const char *text, size_t most,
                        reason *why) {
    static const char units[] = "KMGT";
    char *end;
    const double number = g_ascii_strtod(text, &end);
    end += *end == ' ';
    const char *unit = strchr(units, *end ? g_ascii_toupper(*end++) : 'M');
    const double size = unit ? ldexp(number, 10 * (int)(unit - units + 1)) : 0;
    if (!(size >= 1024 && size <= (double)most) ||
        (*end && g_ascii_strcasecmp(end, "B") != 0 && g_ascii_strcasecmp(end, "iB") != 0))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes a size from 1KiB to %zuMiB, such as 512MiB or 1.5GiB, not '%s'", name,
                    most >> 20, text);
    *bytes = (size_t)size;
    return STATUS_OK;
}

static status read_limits(daemon_settings *wanted, reason *why) {
    // gRPC counts a message's bytes in an int.
    static const size_t MEMORY_MAX = (size_t)1 << 46, REQUEST_MAX = (size_t)2047 << 20;
    const serve_options *asked = &serve_given;
    engine_limits *limits = &wanted->limits;
    *limits = (engine_limits){.queue_jobs = (size_t)asked->queue_jobs,
                              .kept_results = (size_t)asked->kept_results,
                              .kept_ns = (uint64_t)(asked->kept_seconds * SECOND_NS),
                              .hung_ns = (uint64_t)(asked->hung_seconds * SECOND_NS)};
    status outcome =
        read_size(&limits->queue_bytes, "--queue-memory", asked->queue_memory, MEMORY_MAX, why);
    if (outcome == STATUS_OK)
        outcome = read_size(&wanted->request_bytes, "--request-limit", asked->request_limit,
                            REQUEST_MAX, why);
    if (outcome == STATUS_OK && asked->key_memory)
        outcome = read_size(&limits->key_bytes, "--memory", asked->key_memory, MEMORY_MAX, why);
    return outcome;
}

static status read_workers(worker_orders *orders, reason *why) {
    const char *folder = serve_given.folder;
    DIR *opened = opendir(folder);
    if (!opened)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read the folder of keys, %s: %s", folder,
                    strerror(errno));
    closedir(opened);
    g_strlcpy(orders->folder, folder, sizeof orders->folder);
    g_strlcpy(orders->cuda_module, beside_executable(CUDA_MODULE_FILE), sizeof orders->cuda_module);
    orders->card_bytes = (size_t)serve_given.card_mib << 20;
    return device_choice_parse(&orders->device, serve_given.device, why);
}

static status read_preloads(bool preloads[CIRCUITS], reason *why) {
    for (size_t i = 0; i < serve_given.preloads.count; i++) {
        circuit_number which;
        if (circuit_find(&which, serve_given.preloads.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        preloads[which] = true;
    }
    return STATUS_OK;
}

int serve_run(const text_list *operands) {
    (void)operands;
    if (!serve_given.listen)
        return complain("give the address: --listen unix:PATH, or --listen 127.0.0.1:9820");
    if (!serve_given.folder)
        return complain("give the folder of keys: --params DIR");
    daemon_settings wanted = {.tls = serve_given.tls};
    reason why;
    status outcome = address_read(&wanted.where, serve_given.listen, &why);
    if (outcome == STATUS_OK)
        outcome = read_limits(&wanted, &why);
    if (outcome == STATUS_OK)
        outcome = read_workers(&wanted.workers, &why);
    if (outcome == STATUS_OK)
        outcome = read_preloads(wanted.preloads, &why);
    if (outcome == STATUS_OK)
        outcome = daemon_run(&wanted, &why);
    return prover_exit_status(outcome, &why);
}
