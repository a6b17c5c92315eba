#include "msm/rates.h"

#include "base/numbers.h"
#include "base/threads.h"
#include "msm/buckets.h"

// Chains in a task.
enum { SHARE = 1 << 10 };

typedef struct {
    memory_block memory;
    thread_task *task;
    products_function *products;
    const group_math *group;
    const char *inputs;
    size_t count, threads, input_bytes, output_bytes;
    char *outputs;
    buckets *workers;
} rate_plan;

static size_t share_at(const rate_plan *plan, size_t task) {
    return min_size(SHARE, plan->count - task * SHARE);
}

static void multiply(void *opaque, size_t task, size_t thread) {
    const rate_plan *plan = opaque;
    (void)thread;
    size_t offset = task * SHARE * plan->input_bytes;
    plan->products(plan->outputs + offset, plan->inputs + offset,
                   plan->inputs + plan->count * plan->input_bytes + offset, 1, share_at(plan, task),
                   CHAIN_PRODUCTS);
}

static const char *point_of_chain(const rate_plan *plan, size_t chain, size_t turn) {
    return plan->inputs + (turn == 0 ? chain : plan->count + turn - 1) * plan->input_bytes;
}

static void add_mixed(void *opaque, size_t task, size_t thread) {
    const rate_plan *plan = opaque;
    (void)thread;
    for (size_t chain = task * SHARE; chain < task * SHARE + share_at(plan, task); chain++) {
        char *sum = memset(plan->outputs + chain * plan->output_bytes, 0, plan->output_bytes);
        for (size_t turn = 0; turn <= CHAIN_ADDITIONS; turn++)
            plan->group->accumulate(sum, point_of_chain(plan, chain, turn));
    }
}

static void add_affine(void *opaque, size_t task, size_t thread) {
    const rate_plan *plan = opaque;
    buckets *work = &plan->workers[thread];
    size_t count = share_at(plan, task);
    buckets_reset(work, count);
    for (size_t turn = 0; turn <= CHAIN_ADDITIONS; turn++)
        for (size_t i = 0; i < count; i++)
            buckets_add(work, i, point_of_chain(plan, task * SHARE + i, turn));
    buckets_drain(work);
    for (size_t i = 0; i < count; i++)
        buckets_read(work, plan->outputs + (task * SHARE + i) * plan->output_bytes, i);
}

static rate_plan *lay_out(rate_plan *plan) {
    plan->outputs = memory_take(&plan->memory, plan->count, plan->output_bytes);
    if (plan->task == add_affine)
        plan->workers = buckets_lay_out(&plan->memory, plan->group, SHARE, plan->threads);
    return memory_take_copy(&plan->memory, plan, sizeof *plan);
}

static status open_plan(void **opened, rate_plan plan, const void *inputs, size_t count,
                        reason *why) {
    plan.inputs = inputs;
    plan.count = count;
    plan.threads = threads_available();
    lay_out(&plan);
    if (memory_open(&plan.memory, "this many chains", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&plan);
    return STATUS_OK;
}

status cpu_products_open(void **opened, products_function *products, size_t element_bytes,
                         const void *inputs, size_t count, reason *why) {
    return open_plan(opened,
                     (rate_plan){.task = multiply,
                                 .products = products,
                                 .input_bytes = element_bytes,
                                 .output_bytes = element_bytes},
                     inputs, count, why);
}

status cpu_additions_open(void **opened, const group_math *group, const void *inputs, size_t count,
                          bool affine, reason *why) {
    return open_plan(opened,
                     (rate_plan){.task = affine ? add_affine : add_mixed,
                                 .group = group,
                                 .input_bytes = group->point_bytes,
                                 .output_bytes = (affine ? 1 : 2) * group->point_bytes},
                     inputs, count, why);
}

status cpu_rate_run(void *opaque, readings *phases, reason *why) {
    rate_plan *plan = opaque;
    (void)why;
    uint64_t mark = clock_wall_ns();
    threads_run(plan->threads, plan->task, plan, divide_up(plan->count, SHARE));
    readings_lap(phases, "chains", &mark);
    return STATUS_OK;
}

typedef struct {
    const group_math *group;
    char *points;
    const char *xyzz;
} normalisation;

static void normalise_range(void *opaque, size_t first, size_t end) {
    const normalisation *job = opaque;
    size_t bytes = job->group->point_bytes;
    for (size_t i = first; i < end; i++)
        job->group->horner(job->points + i * bytes, job->xyzz + 2 * i * bytes, 1);
}

void rates_normalise(const group_math *group, void *points, const void *xyzz, size_t count) {
    threads_share(threads_available(), normalise_range, &(normalisation){group, points, xyzz},
                  count, SHARE);
}

status cpu_rate_read(void *opaque, void *outputs, reason *why) {
    const rate_plan *plan = opaque;
    (void)why;
    if (plan->task == add_mixed)
        rates_normalise(plan->group, outputs, plan->outputs, plan->count);
    else
        memcpy(outputs, plan->outputs, plan->count * plan->output_bytes);
    memset(plan->outputs, 0, plan->count * plan->output_bytes);
    return STATUS_OK;
}

void cpu_rate_close(void *plan) {
    memory_close(((rate_plan *)plan)->memory);
}
