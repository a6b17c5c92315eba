#include "cluster/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cluster/batch.h"
#include "cluster/slurm.h"
#include "os/files.h"
#include "os/progress.h"
#include "process/interrupt.h"

// Between questions to Slurm, and how long it may fail to answer them.
static const double POLL_SECONDS = 5, SILENCE_SECONDS = 600;
enum { LOOK_MS = 500 };

typedef struct {
    const cluster_run *run;
    watch_options how;
    bool *finished;
    char **excuses; // not in the arena, which is released after each look
    // As of the last answer from Slurm.
    size_t running, waiting;
    char cause[128]; // of the waiting
    bool *is_down;   // for each place
    bool asks_about_nodes;
    double heard_at; // 0 if Slurm has never answered
    bool warned;
} watcher;

static double now_seconds(void) {
    return (double)clock_wall_ns() / 1e9;
}

// Gives a descriptor to close, or -1 if another command has the lock. Where the file system has no
// locks, two commands may both submit a task, and the second job finds it done.
static int lock_folder(const cluster_run *run) {
    int file = open(folder_path(run, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
        (errno != EAGAIN && errno != EACCES))
        return file;
    close(file);
    return -1;
}

status watch_submit_all(const cluster_run *run, reason *why) {
    // If a `collect` has been quicker, it submits them.
    int lock = lock_folder(run);
    if (lock < 0)
        return STATUS_OK;
    bool *wanted = arena_alloc(run->tasks, sizeof *wanted);
    memset(wanted, true, run->tasks);
    progress_draw("submitting the jobs");
    status outcome = batches_submit(run, wanted, false, why);
    close(lock);
    return outcome;
}

static status cancel_jobs(const cluster_run *run, reason *why) {
    return slurm_cancel(text_format("--name=%s", run->name), why);
}

// The mark comes first, so that no other command takes the jobs for lost.
status watch_cancel(const cluster_run *run, reason *why) {
    int mark = open(folder_path(run, "cancelled"), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (mark >= 0)
        close(mark);
    reason refusal;
    return cancel_jobs(run, &refusal) == STATUS_OK
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT,
                      "the jobs may still run, since %s; `scancel --name=%s` ends them",
                      refusal.text, run->name);
}

static void give_up(watcher *own, size_t task, const char *excuse) {
    g_free(own->excuses[task]);
    own->excuses[task] = g_strdup(excuse);
}

static bool is_open(const watcher *own, size_t task) {
    return !own->finished[task] && !own->excuses[task];
}

static void give_up_the_rest(watcher *own, const char *excuse) {
    for (size_t task = 0; task < own->run->tasks; task++)
        if (is_open(own, task))
            give_up(own, task, excuse);
}

// One look at the queue.
typedef struct {
    watcher *own;
    GHashTable *jobs;     // by JOB_INDEX
    const batch **latest; // that holds each task, or NULL
    bool *wanted;
    status outcome;
    reason *why;
} review;

static size_t task_in(const json_t *element, size_t place, const cluster_run *run) {
    return (size_t)json_integer_value(json_array_get(element, place)) % run->tasks;
}

// A command that was killed while it submitted has left a batch without its job's number.
static status find_unnoted_job(batch_list *batches, const cluster_run *run,
                               const slurm_queue *queue, reason *why) {
    batch *last = batches->count ? &batches->items[batches->count - 1] : NULL;
    if (!last || *get_text(last->file, "job"))
        return STATUS_OK;
    GHashTable *known = text_table();
    for (const batch *one = batches->items; one < last; one++)
        g_hash_table_add(known, (char *)get_text(one->file, "job"));
    for (const slurm_job *one = queue->items; one < queue->items + queue->count; one++)
        if (!g_hash_table_contains(known, one->job) && !slurm_has_ended(one))
            return batch_note_job(run, last, one->job, why);
    unlink(folder_batch_path(run, last->name));
    batches->count--;
    return STATUS_OK;
}

static const char *loss_of(const cluster_run *run, const batch *from, const char *index,
                           const slurm_job *job) {
    const char *log = folder_log_path(run, from->name, index),
               *name = text_format("job %s_%s", get_text(from->file, "job"), index);
    const char *ending = job ? text_format("%s ended as %s%s%s", name, job->state,
                                           *job->node ? " on " : "", job->node)
                             : text_format("%s ended without a result", name);
    if (access(log, F_OK) != 0)
        return job && strcmp(job->state, "CANCELLED") == 0
                   ? ending
                   : text_format("%s and left no log; can the nodes write in %s?", ending,
                                 run->folder);
    text_list lines = read_lines(log);
    return lines.count
               ? text_format("%s, and its log ends: %.300s", ending, lines.items[lines.count - 1])
               : ending;
}

// The first `charged` of the tasks have had a try.
static void lose(review *look, const batch *from, const size_t *tasks, size_t count, size_t charged,
                 const char *loss) {
    watcher *own = look->own;
    size_t again = 0;
    for (size_t i = 0; i < count && look->outcome == STATUS_OK; i++) {
        if (own->how.retries)
            task_forget_tries(own->run, tasks[i]);
        else if (i < charged)
            look->outcome = task_note_try(own->run, tasks[i], from->name, 0, loss, look->why);
        size_t tries = task_tries(own->run, tasks[i]).count;
        look->wanted[tasks[i]] = tries < own->run->tries;
        again += look->wanted[tasks[i]];
        if (!look->wanted[tasks[i]])
            give_up(own, tasks[i],
                    text_format("given up after %zu %s: %s", tries, tries == 1 ? "try" : "tries",
                                loss));
    }
    if (again > 0 && !own->how.retries && look->outcome == STATUS_OK)
        notify(text_format("%s; trying again", loss));
}

static bool has_begun(const cluster_run *run, size_t task, const batch *from) {
    text_list tries = task_tries(run, task);
    return tries.count > 0 && strstr(tries.items[tries.count - 1], from->name);
}

static void review_element(review *look, const batch *from, size_t place, const json_t *element) {
    watcher *own = look->own;
    const cluster_run *run = own->run;
    size_t *tasks = arena_alloc(json_array_size(element), sizeof *tasks), count = 0;
    for (size_t i = 0; i < json_array_size(element); i++)
        if (look->latest[task_in(element, i, run)] == from &&
            is_open(own, task_in(element, i, run)))
            tasks[count++] = task_in(element, i, run);
    if (count == 0)
        return;
    const char *index = text_format("%zu", place),
               *name = text_format("%s_%s", get_text(from->file, "job"), index),
               *node = get_text(task_place(run, tasks[0]), "node");
    const slurm_job *job = g_hash_table_lookup(look->jobs, name);
    if (!job || slurm_has_ended(job)) {
        // What keeps a job from starting any task would do so for each of them in turn.
        lose(look, from, tasks, count, has_begun(run, tasks[0], from) ? 1 : count,
             loss_of(run, from, index, job));
    } else if (!slurm_is_waiting(job)) {
        own->running++;
        own->waiting += count - 1;
    } else if (slurm_is_hopeless(job)) {
        slurm_cancel(name, &(reason){""});
        for (size_t i = 0; i < count; i++)
            give_up(own, tasks[i],
                    text_format("Slurm would never start its job, for the reason %s; --slurm can "
                                "change what it asks for",
                                job->cause));
    } else if (own->is_down[tasks[0] % run->places] || strstr(job->cause, "requeued held") ||
               strstr(job->cause, "JobHoldMaxRequeue")) {
        slurm_cancel(name, &(reason){""});
        bool is_down = own->is_down[tasks[0] % run->places];
        lose(look, from, tasks, count, is_down ? count : 1,
             is_down ? text_format("the node %s is down", node)
                     : text_format("Slurm holds job %s: %s", name, job->cause));
    } else {
        own->waiting += count;
        own->asks_about_nodes |= *node != '\0';
        g_strlcpy(own->cause, job->cause, sizeof own->cause);
    }
}

static status submit_again(watcher *own, bool *wanted, reason *why) {
    const cluster_run *run = own->run;
    size_t count = 0, refused = 0;
    for (size_t task = 0; task < run->tasks; task++)
        count += wanted[task];
    if (count == 0 || folder_is_cancelled(run))
        return STATUS_OK;
    reason refusal;
    status outcome = batches_submit(run, wanted, true, &refusal);
    for (size_t task = 0; task < run->tasks; task++)
        refused += wanted[task];
    own->waiting += count - refused;
    // While other jobs of ours are queued, they may be why.
    for (size_t task = 0;
         task < run->tasks && outcome != STATUS_OK && own->running + own->waiting == 0; task++)
        if (wanted[task])
            give_up(own, task, text_format("it could not be submitted again: %s", refusal.text));
    return folder_is_cancelled(run) ? cancel_jobs(run, why) : STATUS_OK;
}

// The results are listed after the queue, so a job that has ended without one is truly lost.
static status review_queue(watcher *own, const slurm_queue *queue, reason *why) {
    const cluster_run *run = own->run;
    review look = {own, text_table(), arena_alloc(run->tasks, sizeof(const batch *)),
                   arena_alloc(run->tasks, sizeof(bool)), .why = why};
    batch_list batches;
    if (folder_find_results(own->finished, run, why) != STATUS_OK ||
        batches_read(&batches, run, why) != STATUS_OK ||
        find_unnoted_job(&batches, run, queue, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (folder_is_cancelled(run))
        return STATUS_OK;
    for (slurm_job *one = queue->items; one < queue->items + queue->count; one++)
        g_hash_table_insert(look.jobs, text_format("%s_%s", one->job, one->index), one);
    for (const batch *one = batches.items; one < batches.items + batches.count; one++) {
        FOR_EACH (element, one->file, "elements") {
            for (size_t i = 0; i < json_array_size(element); i++)
                look.latest[task_in(element, i, run)] = one;
        }
    }
    for (size_t task = 0; task < run->tasks; task++)
        look.wanted[task] = !look.latest[task] && is_open(own, task);
    own->running = own->waiting = 0;
    own->cause[0] = '\0';
    for (const batch *one = batches.items; one < batches.items + batches.count; one++) {
        FOR_EACH (element, one->file, "elements")
            review_element(&look, one, element_place, element);
    }
    memset(own->is_down, false, run->places);
    own->how.retries = false;
    return look.outcome == STATUS_OK ? submit_again(own, look.wanted, why) : look.outcome;
}

// A job that is tied to a dead node would wait for ever.
static status review_nodes(watcher *own, reason *why) {
    text_list options = get_texts(own->run->described, "slurm");
    slurm_nodes nodes;
    own->asks_about_nodes = false;
    if (slurm_list_nodes(&nodes, &options, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    GHashTable *down = text_table();
    for (const slurm_node *one = nodes.items; one < nodes.items + nodes.count; one++)
        if (!one->is_up)
            g_hash_table_add(down, (char *)one->name);
    FOR_EACH (place, own->run->described, "places")
        own->is_down[place_place] = g_hash_table_contains(down, get_text(place, "node"));
    return STATUS_OK;
}

// One question, whatever the size of the run. A controller that is being restarted is waited for.
static status ask_slurm(watcher *own, reason *why) {
    slurm_queue queue;
    bool of_nodes = own->asks_about_nodes;
    if ((of_nodes ? review_nodes(own, why) : slurm_list_jobs(&queue, own->run->name, why)) ==
        STATUS_OK) {
        own->heard_at = now_seconds();
        own->warned = false;
        return of_nodes ? STATUS_OK : review_queue(own, &queue, why);
    }
    if (own->heard_at == 0 || now_seconds() - own->heard_at > SILENCE_SECONDS)
        return STATUS_BAD_INPUT;
    if (!own->warned && !interrupted())
        notify(text_format("%s; waiting for Slurm to answer", why->text));
    own->warned = true;
    return STATUS_OK;
}

// Gives how many tasks are open.
static size_t show_progress(const watcher *own, bool in_a_log) {
    static char last[256];
    size_t finished = 0, open = 0;
    for (size_t task = 0; task < own->run->tasks; task++) {
        finished += own->finished[task];
        open += is_open(own, task);
    }
    size_t running = MIN(own->running, open), lost = own->run->tasks - finished - open;
    const char *line = text_format("[%zu/%zu] %zu running, %zu waiting%s%s", finished,
                                   own->run->tasks, running, open - running,
                                   open > running && *own->cause && strcmp(own->cause, "None") != 0
                                       ? text_format(" (%s)", text_printable(own->cause))
                                       : "",
                                   lost ? text_format(", %zu not run", lost) : "");
    progress_draw(line);
    if (in_a_log && open > 0 && !is_live_terminal(stderr) && strcmp(line, last) != 0) {
        fprintf(stderr, "%s\n", line);
        g_strlcpy(last, line, sizeof last);
    }
    return open;
}

static status follow(watcher *own, reason *why) {
    const cluster_run *run = own->run;
    double asked_at = own->how.just_submitted ? (own->heard_at = now_seconds()) : -POLL_SECONDS;
    for (;;) {
        size_t mark = arena_mark();
        status outcome = folder_find_results(own->finished, run, why);
        if (folder_is_cancelled(run))
            give_up_the_rest(own, "the run was cancelled");
        bool is_due = outcome == STATUS_OK && show_progress(own, false) > 0 &&
                      now_seconds() - asked_at >= POLL_SECONDS;
        int lock = is_due ? lock_folder(run) : -1;
        if (lock >= 0) {
            outcome = ask_slurm(own, why);
            asked_at = now_seconds();
            close(lock);
        }
        size_t open = show_progress(own, is_due);
        arena_release(mark);
        if (outcome != STATUS_OK || open == 0 || (own->how.once && !own->how.retries) ||
            interrupted())
            return outcome;
        poll(NULL, 0, LOOK_MS);
    }
}

status watch_run(const char ***excuses, const cluster_run *run, watch_options how, reason *why) {
    watcher own = {run, how, arena_alloc(run->tasks, sizeof(bool)),
                   arena_alloc(run->tasks, sizeof(char *)),
                   .is_down = arena_alloc(run->places, sizeof(bool))};
    if (how.retries)
        unlink(folder_path(run, "cancelled"));
    status outcome = follow(&own, why);
    progress_clear();
    if (!folder_holds_run(run->folder) && errno == ENOENT) {
        cancel_jobs(run, &(reason){""});
    } else if (interrupted_by_key()) {
        outcome = watch_cancel(run, why);
        give_up_the_rest(&own, "the run was cancelled");
    }
    for (size_t task = 0; task < run->tasks; task++)
        arena_own(own.excuses[task], g_free);
    *excuses = (const char **)own.excuses;
    return outcome;
}
