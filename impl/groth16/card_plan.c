#include "groth16/card_plan.h"

#include "msm/gpu_layout.h"
#include "ntt/gpu_layout.h"

enum { MIB = 1 << 20 };

static const msm_room unbounded = {SIZE_MAX, SIZE_MAX};

typedef struct {
    const key_size *size;
    matrices_size rows; // that the quotient reads
    bool has_quotient;
    size_t witness_bytes, vector_bytes;
    size_t netlist_bytes, packed_bytes; // zero unless witnesses come packed
    msm_problem sums[QUERIES];
    msm_shape best[QUERIES]; // given all that they want; zero if skipped, or a guest's
} needs;

static size_t quotient_scratch(const needs *all, bool streams_rows, bool borrowed) {
    memory_block scratch = {0};
    if (all->has_quotient)
        quotient_lay_out(&scratch, all->size->log_n, &all->rows, streams_rows, borrowed);
    return scratch.used;
}

static size_t rows_on_card(const needs *all, bool streams_rows) {
    if (all->rows.rows == 0)
        return all->netlist_bytes;
    return streams_rows ? all->rows.coefficients * sizeof(scalar) : matrices_bytes(&all->rows);
}

static size_t kept_by_sums(const needs *all) {
    size_t bytes = 0;
    for (query_id query = 0; query < QUERIES; query++)
        bytes += all->best[query].kept_bytes;
    return bytes;
}

static size_t front_bytes(const needs *all) {
    return align_up(max_size(all->witness_bytes, all->vector_bytes), 256);
}

static size_t ample_scratch(const needs *all) {
    size_t bytes = max_size(quotient_scratch(all, false, true), all->packed_bytes);
    for (query_id query = 0; query < QUERIES; query++)
        bytes = max_size(bytes, all->best[query].scratch_bytes);
    return bytes;
}

static size_t least_scratch(const needs *all, bool streams_rows) {
    size_t bytes = max_size(quotient_scratch(all, streams_rows, true), all->packed_bytes);
    for (query_id query = 0; query < QUERIES; query++) {
        msm_shape least = {0};
        if (all->best[query].window)
            msm_shape_fit(&least, &all->sums[query], &(msm_room){0});
        bytes = max_size(bytes, least.scratch_bytes);
    }
    return bytes;
}

static card_plan plan_apart(const needs *all) {
    card_plan plan = {.bytes = all->packed_bytes + all->witness_bytes + all->vector_bytes +
                               rows_on_card(all, false) + quotient_scratch(all, false, false) +
                               kept_by_sums(all)};
    for (query_id query = 0; query < QUERIES; query++) {
        plan.sums[query] = (msm_room){all->best[query].kept_bytes, all->best[query].scratch_bytes};
        plan.bytes += all->best[query].scratch_bytes;
    }
    return plan;
}

static card_plan plan_shared(const needs *all, size_t scratch, bool streams_rows, size_t budget) {
    card_plan plan = {front_bytes(all) + scratch, front_bytes(all), streams_rows};
    plan.bytes = plan.shared_bytes + rows_on_card(all, streams_rows);
    plan.streamed_bytes = rows_on_card(all, false) - rows_on_card(all, streams_rows);
    // H is kept last: its scalars are all wide, so its kernels take longer than its upload.
    for (query_id query = QUERIES; query-- > 0;) {
        size_t wanted = all->best[query].kept_bytes;
        size_t kept = min_size(wanted, budget - min_size(plan.bytes, budget));
        plan.sums[query] = (msm_room){kept, scratch};
        plan.bytes += kept;
        plan.streamed_bytes += wanted - kept;
    }
    return plan;
}

// Whether all of the key, and all the scratch space that a stage could use, fit.
static bool plan_ample(card_plan *plan, const needs *all, bool side_by_side, size_t budget) {
    *plan = plan_apart(all);
    if (!side_by_side || plan->bytes > budget)
        *plan = plan_shared(all, ample_scratch(all), false, SIZE_MAX);
    return plan->bytes <= budget;
}

static size_t least_bytes(const needs *all, bool streams_rows) {
    return front_bytes(all) + rows_on_card(all, streams_rows) + least_scratch(all, streams_rows);
}

static card_plan plan_tight(const needs *all, size_t budget) {
    bool streams_rows = least_bytes(all, false) > budget;
    size_t left = budget - front_bytes(all) - rows_on_card(all, streams_rows);
    // Scratch space gives way to the key, but with too little every sum is slow.
    size_t spare = max_size(left - min_size(kept_by_sums(all), left), left / 8);
    size_t scratch =
        max_size(least_scratch(all, streams_rows), min_size(spare, ample_scratch(all)));
    return plan_shared(all, scratch, streams_rows, budget);
}

static needs needs_of(const key_size *size, const prover_options *options) {
    needs all = {size, .has_quotient = prover_has(options, QUERY_H),
                 .witness_bytes = size->variables * sizeof(scalar)};
    if (options->circuit) {
        all.netlist_bytes = card_netlist_bytes(options->circuit);
        all.packed_bytes = packed_witness_bytes(options->circuit);
    }
    if (all.has_quotient) {
        all.rows = size->rows;
        all.rows.terms[SIDE_C] = 0;
        all.vector_bytes = sizeof(scalar) << size->log_n;
    }
    for (query_id query = 0; query < QUERIES; query++) {
        all.sums[query] =
            (msm_problem){size->points[query], size->curve->groups[query_group(query)].point_bytes,
                          size->curve->scalars.bits, prover_sum_options(size, options, query)};
        if (prover_has(options, query) && !options->guests.sums[query])
            CHECK(msm_shape_fit(&all.best[query], &all.sums[query], &unbounded));
    }
    return all;
}

size_t card_plan_least_bytes(const key_size *size, const prover_options *options) {
    needs all = needs_of(size, options);
    return min_size(least_bytes(&all, false), least_bytes(&all, true));
}

status card_plan_make(card_plan *plan, const key_size *size, const prover_options *options,
                      size_t usable_bytes, reason *why) {
    size_t budget = min_size(usable_bytes, options->card_bytes ? options->card_bytes : SIZE_MAX);
    const needs all = needs_of(size, options);
    // Tables save more than running side by side does.
    needs with_tables = all;
    msm_problem *h = &with_tables.sums[QUERY_H];
    h->options.tables = MSM_AUTO;
    if (options->tables && all.best[QUERY_H].window && msm_wants_tables(h)) {
        h->options.tables = 1;
        if (msm_shape_fit(&with_tables.best[QUERY_H], h, &unbounded) &&
            plan_ample(plan, &with_tables, options->streams, budget)) {
            plan->tables = true;
            return STATUS_OK;
        }
    }
    if (plan_ample(plan, &all, options->streams, budget))
        return STATUS_OK;
    size_t needed = card_plan_least_bytes(size, options);
    if (needed > budget)
        return FAIL(
            why, STATUS_NO_MEMORY,
            "a proof with a domain of 2^%u and %zu wires needs at least %zu MiB on the GPU, "
            "and %zu MiB are %s",
            size->log_n, size->variables, divide_up(needed, MIB), budget / MIB,
            budget < usable_bytes ? "allowed" : "free");
    *plan = plan_tight(&all, budget);
    return STATUS_OK;
}

status card_plan_for(card_plan *plan, const key_size *size, const prover_options *options,
                     const device_table *device, reason *why) {
    size_t free_bytes;
    status outcome = device->free_bytes(&free_bytes, why);
    return outcome == STATUS_OK
               ? card_plan_make(plan, size, options, gpu_usable_bytes(free_bytes), why)
               : outcome;
}
