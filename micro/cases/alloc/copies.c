#include "cases/alloc/copies.h"

static void serve(void *context, size_t thread) {
    copies *all = context;
    if (all->drivers[thread]) {
        all->answers[thread] = all->task(all->drivers[thread], all->amount);
        return;
    }
    driver_choose_stream(thread);
    all->drivers[thread] = all->open(all->job);
}

// A barrier makes a system call even for one thread, which a short batch would show.
static void serve_all(copies *all) {
    if (all->count == 1)
        serve(all, 0);
    else
        thread_group_run(&all->team);
}

copies *copies_open(assay_job *job, size_t count, copy_opener *open) {
    copies *all = assay_memory(job, sizeof *all);
    all->count = count;
    all->job = job;
    all->open = open;
    if (count > 1)
        thread_group_start(&all->team, job, count, serve, all);
    serve_all(all);
    return all;
}

uint64_t copies_run(copies *all, copy_task *task, uint64_t amount) {
    all->task = task;
    all->amount = amount;
    serve_all(all);
    uint64_t sum = 0;
    for (size_t i = 0; i < all->count; i++)
        sum += all->answers[i];
    return sum;
}
