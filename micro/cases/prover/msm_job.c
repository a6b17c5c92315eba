#include "cases/prover/msm_job.h"

#include "base/digest.h"

// Wider windows would only make the edge cases slow: their buckets are nearly all empty.
enum { EDGES_WINDOW_MAX = 12 };

// The points follow the scalars.
typedef struct {
    ref_msm_claim claim;
    scalar scalars[];
} msm_input;

static size_t job_count(assay_job *job) {
    size_t count = (size_t)1 << assay_number(job, "log_n");
    // Time for the points on one slow core, and for the widest window's buckets.
    assay_allow_seconds(job, 2e-4 * (double)count +
                                 1e-4 * (double)(1 << assay_number_or(job, "window", 0)));
    return count;
}

static msm_options job_options(assay_job *job) {
    return (msm_options){(int)assay_number_or(job, "window", MSM_AUTO),
                         (int)assay_number_or(job, "tables", MSM_AUTO),
                         (int)assay_number_or(job, "affine_rounds", MSM_AUTO),
                         (int)assay_number_or(job, "memory_mib", MSM_AUTO),
                         .split = assay_number_or(job, "split", 1)};
}

void msm_job_prepare(assay_job *job) {
    size_t count = job_count(job), point_bytes = ref_point_bytes(job_ref_group(job));
    msm_input *input =
        assay_input_create(job, sizeof *input + count * (sizeof(scalar) + point_bytes));
    ref_msm_make(job_ref_group(job), &input->claim, input->scalars + count, input->scalars, count,
                 (scalar_mix)assay_word(job, "scalars"), assay_seed(job));
}

msm_state *msm_job_setup(assay_job *job, bool ones_only) {
    size_t count = job_count(job);
    msm_options options = job_options(job);
    if (ones_only)
        options.tables = 0;
    const msm_input *input = assay_input(job);
    msm_state *state = assay_memory(job, sizeof *state);
    state->table = job_stages(job)->msm[job_group(job)];
    state->expected = &input->claim;
    reason why;
    require(job, state->table->open(&state->plan, input->scalars + count, count, &options, &why),
            &why);
    require(job, state->table->load(state->plan, input->scalars, &why), &why);
    return state;
}

void msm_job_reset(assay_job *job, void *state) {
    (void)job;
    memset(&((msm_state *)state)->got, 0xa5, sizeof(ref_msm_claim));
}

void msm_job_check_point(assay_job *job, const any_point *got, const any_point *expected) {
    size_t bytes = ref_point_bytes(job_ref_group(job));
    if (memcmp(got, expected, bytes) != 0)
        assay_fail(
            job, "the sum is not the point that the scalars and the points' known multiples give");
    assay_digest(job, digest_bytes(DIGEST_START, got, bytes));
}

// Small inputs never choose affine rounds or tables themselves, so those are forced too.
void msm_job_check_edges(assay_job *job) {
    msm_options options = job_options(job);
    if (options.window > EDGES_WINDOW_MAX)
        options.window = EDGES_WINDOW_MAX;
    const msm_options both[] = {options,
                                {MSM_WINDOW_MIN + 1, 1, 3, MSM_AUTO, .split = options.split}};
    reason why;
    for (size_t i = 0; i < COUNT_OF(both); i++)
        require(job,
                ref_msm_check_edges(job_ref_group(job), job_stages(job)->msm[job_group(job)],
                                    &both[i], assay_seed(job), &why),
                &why);
}
