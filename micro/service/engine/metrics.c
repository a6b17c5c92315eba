// GetMetrics, in Prometheus's text format. No label comes from a request.
#include "service/engine/state.h"

const double duration_bounds[DURATION_BUCKETS] = {0.1, 0.25, 0.5, 1,   2.5, 5,
                                                  15,  30,   60,  120, 600, 3600};

typedef struct {
    GString *text;
    const char *name;
} page;

static void begin(page *out, const char *name, const char *type, const char *help) {
    out->name = name;
    g_string_append_printf(out->text, "# HELP assay_%s %s\n# TYPE assay_%s %s\n", name, help, name,
                           type);
}

// `format` is what follows the name: any suffix, and the labels.
PRINTF_LIKE(3) static void put(page *out, double value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append_printf(out->text, "assay_%s", out->name);
    g_string_append_vprintf(out->text, format, arguments);
    g_string_append_printf(out->text, " %.15g\n", value);
    va_end(arguments);
}

static void put_single(page *out, const char *name, const char *type, const char *help,
                       double value) {
    begin(out, name, type, help);
    put(out, value, "%s", "");
}

static void put_queues(page *out, const engine *own) {
    static const char *const refusals[REFUSALS] = {"invalid", "full", "stopping"};
    begin(out, "jobs", "gauge", "Jobs that have not ended.");
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        const queue_depth depth = queue_depth_of(own, kind);
        put(out, (double)depth.pending, "{kind=\"%s\",state=\"pending\"}", proof_kind_names[kind]);
        put(out, (double)depth.running, "{kind=\"%s\",state=\"running\"}", proof_kind_names[kind]);
    }
    put_single(out, "queue_bytes", "gauge", "The inputs of those jobs.", (double)own->live_bytes);
    put_single(out, "waiting_calls", "gauge", "Calls that wait for a job or a key.",
               own->waiting.length);
    put_single(out, "kept_results", "gauge", "Results that can still be asked for.",
               own->finished.length);
    begin(out, "requests_refused_total", "counter", "Submissions that did not become jobs.");
    for (size_t cause = 0; cause < REFUSALS; cause++)
        put(out, (double)own->refused[cause], "{reason=\"%s\"}", refusals[cause]);
}

static void put_totals(page *out, const engine *own) {
    static const char *const phases[PHASES] = {"queue", "key", "synthesis", "device"};
    begin(out, "jobs_ended_total", "counter", "Jobs that have ended.");
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        for (job_outcome outcome = JOB_COMPLETED; outcome <= JOB_CANCELLED; outcome++)
            put(out, (double)own->totals[kind].ended[outcome], "{kind=\"%s\",outcome=\"%s\"}",
                proof_kind_names[kind], job_outcome_name(outcome));
    begin(out, "job_phase_seconds_total", "counter", "Where the time of completed jobs went.");
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        for (size_t phase = 0; phase < PHASES; phase++)
            put(out, (double)own->totals[kind].phase_ns[phase] / SECOND_NS,
                "{kind=\"%s\",phase=\"%s\"}", proof_kind_names[kind], phases[phase]);
    begin(out, "job_duration_seconds", "histogram", "From a completed job's arrival to its proof.");
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        const kind_totals *totals = &own->totals[kind];
        const char *name = proof_kind_names[kind];
        const double count = (double)totals->ended[JOB_COMPLETED];
        for (size_t i = 0; i < DURATION_BUCKETS; i++)
            put(out, (double)totals->within[i], "_bucket{kind=\"%s\",le=\"%g\"}", name,
                duration_bounds[i]);
        put(out, count, "_bucket{kind=\"%s\",le=\"+Inf\"}", name);
        put(out, (double)totals->total_ns / SECOND_NS, "_sum{kind=\"%s\"}", name);
        put(out, count, "_count{kind=\"%s\"}", name);
    }
}

static void put_keys(page *out, const engine *own) {
    begin(out, "key_bytes", "gauge", "The size of each key that is loaded, and otherwise 0.");
    for (circuit_number which = 0; which < CIRCUITS; which++)
        put(out, own->keys[which].state == KEY_READY ? (double)own->keys[which].bytes : 0,
            "{circuit=\"%s\"}", circuit_id(which).text);
    put_single(out, "key_loads_total", "counter", "Times that a key was loaded.",
               (double)own->key_loads);
    put_single(out, "key_evictions_total", "counter", "Times that a key was evicted.",
               (double)own->evictions);
    put_single(out, "worker_failures_total", "counter", "Workers that died, hung or had a fault.",
               (double)own->workers_lost);
}

void answer_metrics(engine *own, engine_call *call) {
    page out = {g_string_new("")};
    put_queues(&out, own);
    put_totals(&out, own);
    put_keys(&out, own);
    put_single(&out, "uptime_seconds", "gauge", "Since the daemon started.",
               (double)(call->arrived - own->opened) / SECOND_NS);
    Cuzk__V1__GetMetricsResponse response = CUZK__V1__GET_METRICS_RESPONSE__INIT;
    response.prometheus_text = out.text->str;
    call_reply(own, call, &response);
    g_string_free(out.text, true);
}
