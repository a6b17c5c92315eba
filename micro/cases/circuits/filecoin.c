#include "cases/circuits/circuits.h"
#include "filecoin/circuits.h"
#include "filecoin/vanilla/spelling.h"

// For reading and checking the largest input, or making one.
static const double INPUT_SECONDS = 300;

static vanilla_context job_context(assay_job *job) {
    const int64_t miner = assay_number_or(job, "miner_id", -1);
    vanilla_context context = {miner < 0 ? DEFAULT_MINER_ID : (uint64_t)miner, miner >= 0};
    const char *randomness = assay_text(job, "randomness");
    if (*randomness && !node_from_hex(context.randomness, randomness))
        assay_refuse(job, "randomness takes 64 hex digits, not '%s'", randomness);
    return context;
}

// SECTOR_SIZES if it is left out.
static sector_size job_size(assay_job *job) {
    return *assay_text(job, "sector_size") ? (sector_size)assay_word(job, "sector_size")
                                           : SECTOR_SIZES;
}

static filecoin_shape sparse_shape(assay_job *job, proof_kind kind) {
    return filecoin_shape_of(kind, job_size(job) == SECTOR_SIZES ? SECTOR_2KIB : job_size(job));
}

vanilla *job_vanilla(assay_job *job, proof_kind kind, vanilla_context *context) {
    const char *path = assay_text(job, "input");
    *context = job_context(job);
    const filecoin_shape sparse = sparse_shape(job, kind);
    vanilla *input;
    reason why;
    assay_allow_seconds(job, INPUT_SECONDS);
    require(job,
            *path ? vanilla_read(&input, kind, path, context, &why)
                  : vanilla_make(&input, &sparse, context, assay_seed(job), &why),
            &why);
    const sector_size size = vanilla_shape(input)->size;
    if (job_size(job) != SECTOR_SIZES && job_size(job) != size)
        assay_refuse(job, "%s is of a %s sector, not %s", path, sector_size_names[size],
                     assay_text(job, "sector_size"));
    return input;
}

static netlist *filecoin_shape_for(assay_job *job, const case_circuit *own,
                                   const scalar_field *field) {
    if (field != filecoin_field())
        assay_refuse(job, "Filecoin's circuits are on bls12_381 only");
    filecoin_shape shape = sparse_shape(job, own->kind);
    if (*assay_text(job, "input")) {
        vanilla *input = job_vanilla(job, own->kind, &(vanilla_context){0});
        shape = *vanilla_shape(input);
        vanilla_close(input);
    }
    netlist *made;
    reason why;
    require(job, filecoin_netlist(&made, &shape, &why), &why);
    return made;
}

// More instances than partitions go round again.
static void filecoin_values(assay_job *job, const case_circuit *own, const netlist *shape,
                            scalar *values, size_t count) {
    vanilla *input = job_vanilla(job, own->kind, &(vanilla_context){0});
    const size_t each = netlist_size_of(shape)->values;
    reason why;
    if (filecoin_value_count(vanilla_shape(input)) != each)
        assay_refuse(job, "%s changed during the run", assay_text(job, "input"));
    if (*assay_text(job, "input"))
        require(job, vanilla_check(input, &why), &why);
    for (size_t i = 0; i < count; i++)
        vanilla_values(input, i % vanilla_partitions(input), values + i * each);
    vanilla_close(input);
}

static const assay_option params[] = {FILECOIN_PARAMS, {0}};

const case_circuit porep_circuit = {params, filecoin_shape_for, filecoin_values, KIND_POREP},
                   window_post_circuit = {params, filecoin_shape_for, filecoin_values,
                                          KIND_WINDOW_POST},
                   winning_post_circuit = {params, filecoin_shape_for, filecoin_values,
                                           KIND_WINNING_POST},
                   snap_circuit = {params, filecoin_shape_for, filecoin_values, KIND_SNAP};
