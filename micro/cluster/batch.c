#include "cluster/batch.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "cluster/slurm.h"
#include "os/files.h"
#include "process/interrupt.h"

// Slurm would expand % and \\ in the path of a log that it opened itself.
const char batch_script[] =
    "#!/bin/sh\n"
    "# The arguments are the run's folder, the program within it, and the batch.\n"
    "exec \"$1/$2\" __task \"$1\" \"$3\" >>\"$1/logs/$3.$SLURM_ARRAY_TASK_ID.log\" 2>&1\n";

status batches_read(batch_list *all, const cluster_run *run, reason *why) {
    text_list paths = matching_paths(folder_path(run, "batches"), "*.json");
    *all = (batch_list){arena_alloc(paths.count, sizeof(batch)), paths.count};
    for (size_t i = 0; i < paths.count; i++) {
        all->items[i].name = text_split(strrchr(paths.items[i], '/') + 1, '.').items[0];
        if (folder_read_json(&all->items[i].file, paths.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

status batch_note_job(const cluster_run *run, const batch *one, const char *job, reason *why) {
    set_text(one->file, "job", job);
    return folder_write_json(folder_batch_path(run, one->name), one->file, why);
}

// Tasks that need the same kind of node.
typedef struct {
    const json_t *place;
    bool gpu;
    size_t *tasks, count;
} group;

typedef struct {
    double seconds, mib, cpus;
} demand;

// A task may have been lost for lack of time or memory, so each further try gets twice as much.
static demand divide(json_t *elements, const cluster_run *run, const group *own, size_t count) {
    demand most = {0};
    for (size_t element = 0; element < count; element++) {
        json_t *tasks = json_array();
        double seconds = 0;
        for (size_t i = element; i < own->count; i += count) {
            const json_t *piece = task_piece(run, own->tasks[i]);
            double factor = exp2((double)task_tries(run, own->tasks[i]).count);
            seconds += factor * get_number(piece, "seconds");
            most.mib = fmax(most.mib, factor * get_number(piece, "mib"));
            most.cpus = fmax(most.cpus, get_number(piece, "cpus"));
            json_array_append_new(tasks, json_integer((json_int_t)own->tasks[i]));
        }
        most.seconds = fmax(most.seconds, seconds);
        json_array_append_new(elements, tasks);
    }
    return most;
}

static bool has_any(const text_list *options, const char *names) {
    text_list each = text_split(names, ' ');
    bool found = false;
    for (size_t i = 0; i < each.count; i++)
        found |= slurm_option(options, each.items[i], 0) != NULL;
    return found;
}

// The user's options follow these, and so override them. Ours are left out where the two would
// clash.
static text_list resources_for(const cluster_run *run, const group *own, demand needed,
                               const text_list *options) {
    bool timed = get_flag(run->described, "timed");
    text_list words = WORDS("--nodes=1", "--ntasks=1", "--requeue");
    if (timed && !has_any(options, "--oversubscribe -s"))
        text_list_add(&words, "--exclusive");
    if (!timed)
        text_list_add(&words, text_format("--cpus-per-task=%.0f",
                                          fmin(needed.cpus, get_number(own->place, "cpus"))));
    // To Slurm, 0 is all that the node has.
    bool takes_all = needed.mib >= get_number(own->place, "most_mib") ||
                     (timed && needed.mib <= get_number(own->place, "least_mib"));
    if (!has_any(options, "--mem-per-cpu --mem-per-gpu"))
        text_list_add(&words, text_format("--mem=%.0f", takes_all ? 0 : ceil(needed.mib)));
    text_list_add(&words, text_format("--time=%.0f", fmin(ceil(needed.seconds / 60),
                                                          get_number(own->place, "minutes"))));
    if (own->gpu && !has_any(options, "--gpus --gpus-per-node --gpus-per-task") &&
        !slurm_option(options, "--gpus", 'G'))
        text_list_add(&words, "--gres=gpu:1");
    return words;
}

static status submit_array(const cluster_run *run, const group *own, size_t count, reason *why) {
    batch made = {text_format("%05zu-%08x",
                              matching_paths(folder_path(run, "batches"), "*.json").count + 1,
                              g_random_int()),
                  json_own(json_object())};
    demand needed = divide(json_member(made.file, "elements", json_array), run, own, count);
    text_list options = get_texts(run->described, "slurm"),
              words = resources_for(run, own, needed, &options);
    const char *asked = text_join(&words, " ");
    text_list_extend(&words, &options);
    if (*get_text(own->place, "node"))
        text_list_add(&words, text_format("--nodelist=%s", get_text(own->place, "node")));
    text_list ours =
        WORDS(text_format("--array=0-%zu", count - 1), text_format("--job-name=%s", run->name),
              "--output=/dev/null", "--error=/dev/null", "--chdir=/", folder_path(run, "job.sh"),
              run->folder, get_text(run->described, "program"), made.name);
    text_list_extend(&words, &ours);
    set_texts(made.file, "sbatch", &words);
    const char *job, *path = folder_batch_path(run, made.name);
    if (folder_write_json(path, made.file, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (slurm_submit(&job, &words, why) == STATUS_OK)
        return batch_note_job(run, &made, job, why);
    // Should Slurm have taken it after all, it finds no tasks.
    unlink(path);
    return FAIL(why, STATUS_BAD_INPUT, "%s (assay asked for %s%s)", text_format("%s", why->text),
                asked, options.count ? ", and then for what --slurm has" : "");
}

static status submit_group(const cluster_run *run, const group *own, reason *why) {
    double allowed = fmin(get_number(run->described, "array_max"),
                          get_number(run->described, "elements_max") / (double)run->places);
    for (size_t count = (size_t)fmax(fmin((double)own->count, allowed), 1);; count /= 2) {
        status outcome = submit_array(run, own, count, why);
        if (outcome == STATUS_OK || count == 1 || !slurm_wants_fewer(why))
            return outcome;
    }
}

status batches_submit(const cluster_run *run, bool *wanted, bool despite_refusals, reason *why) {
    status outcome = STATUS_OK;
    size_t *tasks = arena_alloc(run->pieces, sizeof *tasks);
    for (size_t kind = 0;
         kind < 2 * run->places && !interrupted() && (outcome == STATUS_OK || despite_refusals);
         kind++) {
        group own = {task_place(run, kind / 2), kind % 2, tasks};
        for (size_t task = kind / 2; task < run->tasks; task += run->places)
            if (wanted[task] &&
                own.gpu == (get_flag(task_piece(run, task), "gpu") && get_flag(own.place, "gpu")))
                own.tasks[own.count++] = task;
        if (own.count > 0 &&
            submit_group(run, &own, outcome == STATUS_OK ? why : &(reason){""}) != STATUS_OK) {
            outcome = STATUS_BAD_INPUT;
            continue;
        }
        for (size_t i = 0; i < own.count; i++)
            wanted[own.tasks[i]] = false;
    }
    return outcome;
}
