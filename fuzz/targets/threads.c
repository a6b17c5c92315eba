// The thread pool, the queue for provers and the pipeline, on threads that switch where the input
// says. What they share out is only pretended.
//
// Input format 1: as schedule/turns.h says. The header chooses the subject and its sizes.
#include "base/threads.h"

#include "engine/target.h"
#include "groth16/pipeline.h"
#include "inject/mock_prover.h"
#include "schedule/strategies.h"
#include "schedule/turns.h"

enum { TASKS_MAX = 6, CORES_MAX = 4, CARDS_MOST = 3, CIRCUITS_MAX = 5, BATCH_MOST = 3 };

static struct {
    size_t runs[TASKS_MAX];
    bool is_busy[CORES_MAX];
    uint64_t failing; // a bit for each task
} tasks;

static void do_task(size_t index) {
    schedule_pass(&(schedule_point){"a task", __builtin_return_address(0), &tasks, true});
    CHECK(index < TASKS_MAX);
    tasks.runs[index]++;
}

static void expect_each_task_once(size_t count) {
    for (size_t i = 0; i < TASKS_MAX; i++)
        if (tasks.runs[i] != (i < count))
            fault("task %zu of %zu ran %zu times", i, count, tasks.runs[i]);
}

static void use_scratch_space(void *cores, size_t index, size_t thread) {
    CHECK(thread < *(size_t *)cores && !tasks.is_busy[thread] && "a thread's number is its own");
    tasks.is_busy[thread] = true;
    do_task(index);
    tasks.is_busy[thread] = false;
}

static void run_tasks(choices *input, size_t cores) {
    const size_t count = choose(input, TASKS_MAX + 1);
    trace("%zu tasks", count);
    threads_run(cores, use_scratch_space, &cores, count);
    expect_each_task_once(count);
}

static status maybe_fail(void *unused, size_t index, reason *why) {
    (void)unused;
    do_task(index);
    return tasks.failing >> index & 1 ? FAIL(why, STATUS_BAD_INPUT + index % 2, "%zu", index)
                                      : STATUS_OK;
}

static void try_tasks(choices *input, size_t cores) {
    const size_t count = choose(input, TASKS_MAX + 1);
    tasks.failing = choose(input, 256) % (1U << count);
    trace("%zu tasks, of which those in the mask %#zx fail", count, (size_t)tasks.failing);
    reason why = {""}, wanted = {""};
    const status outcome = threads_try(cores, maybe_fail, NULL, count, &why);
    expect_each_task_once(count);
    if (outcome != (tasks.failing
                        ? maybe_fail(NULL, (size_t)__builtin_ctzll(tasks.failing), &wanted)
                        : STATUS_OK) ||
        strcmp(why.text, wanted.text) != 0)
        fault("the failure of task '%s' was reported, and not of '%s'", why.text, wanted.text);
}

static card_list choose_cards(choices *input) {
    return (card_list){1 + choose(input, CARDS_MOST), {2, 0, 1}};
}

static status use_prover(void *index, prover *work, reason *why) {
    (void)why;
    mock_prover_use(work);
    do_task(*(size_t *)index);
    return STATUS_OK;
}

static status queue_for_prover(void *pool, size_t index, reason *why) {
    return prover_pool_run(pool, use_prover, &index, why);
}

static void share_provers(choices *input, size_t cores) {
    const size_t count = choose(input, TASKS_MAX + 1);
    const card_list cards = choose_cards(input);
    trace("%zu tasks for %zu provers", count, cards.count);
    prover_pool *pool;
    reason why;
    expect(prover_pool_open(&pool, NULL, &mock_stages, &(prover_options){0}, &cards, &why), &why);
    expect(threads_try(cores, queue_for_prover, pool, count, &why), &why);
    prover_pool_close(pool);
    expect_each_task_once(count);
}

static void run_pipeline(choices *input, size_t cores) {
    static const cpu_curve curve;
    static const proving_key key = {.verifier.curve = &curve};
    const uint64_t bits = choose(input, 256), sizes = choose(input, 256);
    const size_t count = 1 + sizes % CIRCUITS_MAX,
                 failing = bits & 16 ? 1 + (bits >> 6) % count : 0;
    const bool is_packed = bits & 8;
    const pipeline_options options = {&mock_container,
                                      1 + sizes / CIRCUITS_MAX % BATCH_MOST,
                                      .parallel_g2 = bits & 1,
                                      .pin = bits & 2,
                                      .overlap = bits & 4,
                                      .proving.circuit = is_packed ? (const netlist *)&key : NULL,
                                      .cards = choose_cards(input)};
    trace("%zu proofs in batches of %zu on %zu cards, with the switches %#x", count, options.batch,
          options.cards.count, (unsigned)bits);
    (void)cores;
    mock_prover_fail(failing, bits & 32 && !is_packed);
    circuit circuits[CIRCUITS_MAX];
    blinding hiding[CIRCUITS_MAX];
    for (size_t i = 0; i < count; i++) {
        hiding[i] = (blinding){{{i + 1}}};
        circuits[i] = (circuit){.variables = i + 1, .witness = &hiding[i].s};
    }
    proof made[CIRCUITS_MAX] = {0};
    pipeline *work;
    reason why;
    expect(pipeline_open(&work, &key, &mock_stages, circuits, 1, &options, &why), &why);
    const status outcome = pipeline_run(work, made, circuits, hiding, count, &(pipeline_times){0},
                                        &(readings){0}, &why);
    pipeline_close(work);
    CHECK(outcome == (failing ? STATUS_NO_MEMORY : STATUS_OK));
    for (size_t i = 0; i < count && !failing; i++)
        if (made[i].a.limbs[0] != i + 1 || made[i].b.limbs[0] != i + 1 ||
            made[i].c.limbs[0] != i + 1)
            fault("proof %zu is not of its own circuit and blinding", i + 1);
}

static bool has_no_work(size_t thread) {
    (void)thread;
    return false;
}

static bool next_turn(turn *drawn, const schedule_point *stopped_at) {
    return strategy_next(&drawn->thread, stopped_at);
}

__attribute__((constructor)) static void prepare(void) {
    turns_prepare((const void *)threads_run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static void (*const subjects[])(choices *, size_t) = {run_tasks, try_tasks, share_provers,
                                                          run_pipeline};
    static const turn_source source = {next_turn, strategy_pauses, strategy_branch};
    choices input = {bytes, size};
    uint8_t header[sizeof(turn)];
    const bool is_seed = turns_read_header(header, &input);
    spell(header, sizeof header);
    const strategy_kind kind = one_in(2)          ? STRATEGY_PCT
                               : turns_are_guided ? STRATEGY_WINDOWS
                                                  : STRATEGY_CONFLICTS;
    strategy_begin(kind, has_no_work, 32U << draw(6));
    turns_begin(input, is_seed ? &source : NULL);
    schedule_yield(NULL);
    choices sizes = {header + 1, sizeof header - 1};
    const size_t subject = choose(&sizes, 4), cores = 1 + choose(&sizes, CORES_MAX);
    trace("%zu cores", cores);
    threads_pretend(cores, false);
    subjects[subject](&sizes, cores);
    CHECK(mock_prover_open_count() == 0);
    schedule_end();
    return 0;
}
