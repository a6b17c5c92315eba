#include "cli/service/commands.h"

#include "service/load/load.h"

serve_options serve_given = {.device = "auto",
                             .queue_memory = "4GiB",
                             .request_limit = "256MiB",
                             .queue_jobs = 64,
                             .kept_results = 1000,
                             .kept_seconds = 3600,
                             .hung_seconds = 3600};

client_options client_given = {.access.wait_seconds = 3, .partition = ONLY_PARTITION};

// NOLINTBEGIN(bugprone-macro-parentheses): initialisers
#define TLS_OPTIONS(files, whose)                                                                  \
    {"--tls-cert", "FILE", "our certificate, in PEM form", OPTION_INPUT, &files.certificate},      \
        {"--tls-key", "FILE", "its private key", OPTION_INPUT, &files.key}, {                      \
        "--tls-ca", "FILE", "the authority that signs " whose, OPTION_INPUT, &files.authority      \
    }
// NOLINTEND(bugprone-macro-parentheses)

const command serve_command = {
    .name = "serve",
    .usage = "--listen ADDRESS --params DIR",
    .help = "a daemon that proves Filecoin's circuits, over cuzk's protocol",
    .example = "assay serve --listen unix:assay.sock --params keys",
    .run = serve_run,
    .options =
        (const option[]){
            {"--listen", "ADDRESS", "unix:PATH, or HOST:PORT; any host but loopback needs TLS",
             OPTION_TEXT, &serve_given.listen},
            PARAMS_OPTION("the folder that holds the .params", &serve_given.folder),
            DEVICE_OPTION(&serve_given.device),
            {"--preload", "A,B,...", "keys to load at once, such as porep-32g,winning-32g",
             OPTION_COMMAS, &serve_given.preloads},
            {"--memory", "SIZE", "for the loaded keys' files, such as 100GiB (no limit)",
             OPTION_TEXT, &serve_given.key_memory},
            {"--card-memory", "MIB", "the most that one key takes on a GPU (all that it can use)",
             OPTION_WHOLE, &serve_given.card_mib, 1, 1 << 30},
            {"--queue-jobs", "N", "the most jobs that wait or run (64)", OPTION_WHOLE,
             &serve_given.queue_jobs, 1, 10000},
            {"--queue-memory", "SIZE", "for those jobs' inputs (4GiB)", OPTION_TEXT,
             &serve_given.queue_memory},
            {"--request-limit", "SIZE", "the largest request (256MiB)", OPTION_TEXT,
             &serve_given.request_limit},
            {"--keep-results", "N", "how many results are kept (1000)", OPTION_WHOLE,
             &serve_given.kept_results, 1, 1000000},
            {"--keep-time", "SECONDS", "and for how long (3600)", OPTION_SECONDS,
             &serve_given.kept_seconds},
            {"--timeout", "SECONDS", "when a partition, an input or a key counts as hung (3600)",
             OPTION_SECONDS, &serve_given.hung_seconds},
            TLS_OPTIONS(serve_given.tls, "the clients' certificates"),
            STALE_OPTION,
            {0}},
};

static text_list client_words(void) {
    return text_split(CLIENT_ACTION_WORDS "|" PROOF_KIND_WORDS, '|');
}

const command client_command = {
    .name = "client",
    .usage = "ADDRESS ACTION ...",
    .help = "call such a daemon: single or batch KIND INPUT, status, metrics, preload or evict "
            "CIRCUIT, cancel JOB",
    .example = "assay client unix:assay.sock single porep c1.json --params keys -o proof.bin\n"
               "assay client 127.0.0.1:9820 batch porep c1.json --count 20 --concurrency 4\n"
               "assay client 127.0.0.1:9820 preload porep-32g",
    .run = client_run,
    .operands_max = 4,
    .options =
        (const option[]){
            PARAMS_OPTION("verify each proof, under the .vk in this folder", &client_given.folder),
            {"-o", "PROOF", "single: the file to write; - for stdout", OPTION_TEXT,
             &client_given.output},
            {"--request-id", "ID", "single: the job's id (a new one)", OPTION_TEXT,
             &client_given.request_id},
            {"--count", "N", "batch: the proofs (10); status: time this many calls", OPTION_WHOLE,
             &client_given.count, 1, 100000},
            {"--concurrency", "N", "the clients that make those calls (2)", OPTION_WHOLE,
             &client_given.concurrency, 1, CONCURRENCY_MAX},
            {"--priority", "NAME", "low, normal, high or critical (the kind's own)", OPTION_TEXT,
             &client_given.priority, .words = PRIORITY_WORDS},
            {"--partition", "N", "of a window-post input that has several", OPTION_WHOLE,
             &client_given.partition, 0, INT32_MAX},
            {"--sector-size", "SIZE", "in place of INPUT: a sparse sector of 2KiB to 64GiB",
             OPTION_TEXT, &filecoin_given.sector_size, .words = SECTOR_SIZE_WORDS},
            CONTEXT_OPTIONS,
            {"--timeout", "SECONDS", "each call's deadline (none)", OPTION_SECONDS,
             &client_given.access.timeout_seconds},
            {"--wait", "SECONDS", "for a daemon that is still starting (3)", OPTION_SECONDS,
             &client_given.access.wait_seconds},
            TLS_OPTIONS(client_given.access.tls, "the daemon's certificate"),
            STALE_OPTION,
            {0}},
    .list_operands = client_words,
};
