// Simulated counts for the measured region alone, from Valgrind's cachegrind.
#include <math.h>
#include <string.h>

#include "os/files.h"
#include "os/places.h"
#include "os/progress.h"
#include "probe/cachegrind_file.h"
#include "probe/probe.h"
#include "result/read.h"

typedef struct {
    const char *name, *description;
    const char *instruction, *data, *last; // as cachegrind takes them: bytes,ways,line
} cache_geometry;

// The first is the default.
static const cache_geometry geometries[] = {
    {"zen4", "32 KiB L1i, 32 KiB L1d, 32 MiB last level", "32768,8,64", "32768,8,64",
     "33554432,16,64"},
    {"zen5", "32 KiB L1i, 48 KiB L1d, 32 MiB last level", "32768,8,64", "49152,12,64",
     "33554432,16,64"},
    {"l2", "32 KiB L1i, 32 KiB L1d, 1 MiB last level", "32768,8,64", "32768,8,64", "1048576,8,64"},
};

// The batch grows by instructions, not by time, so that its length repeats.
static const double INSTRUCTIONS_MIN = 5e6;
enum { GROWTH_TRIES = 4 };

typedef struct {
    const char *valgrind; // its path
    const cache_geometry *geometry;
    const char *folder; // for the raw files
} simulator;

static status open_probe(void **state, const run_options *options, json_t *context,
                         text_list *warnings, reason *why) {
    (void)warnings;
    if (!options->cachegrind)
        return STATUS_OK;
    simulator *own = *state = arena_alloc(1, sizeof *own);
    const char *cache = options->cache ? options->cache : geometries->name;
    text_list valid = {0};
    for (size_t i = 0; i < COUNT_OF(geometries); i++) {
        text_list_add(&valid, geometries[i].name);
        own->geometry = strcmp(cache, geometries[i].name) == 0 ? &geometries[i] : own->geometry;
    }
    if (!own->geometry)
        return FAIL(why, STATUS_BAD_INPUT, "there is no cache '%s'; %s", cache,
                    text_suggest(cache, &valid));
    own->valgrind = find_program("valgrind");
    if (!own->valgrind)
        return FAIL(why, STATUS_BAD_INPUT, "valgrind is not installed; %s",
                    install_advice("valgrind", "cachegrind"));
    own->folder = options->folder ? options->folder : work_folder("cachegrind");
    set_text(context, "simulated_caches", own->geometry->description);
    set_text(context, "simulated_model", own->geometry->name);
    return make_folders(own->folder, why);
}

// How the paths of the variant's files begin.
static char *stem_of(const simulator *own, const probe_target *target) {
    const case_plan *owner = target->owner;
    char *name = text_format("%s", owner->declared->name);
    for (size_t i = 0; i < owner->params.count; i++)
        name = text_format("%s.%s", name, owner->params.items[i].value);
    if (owner->stage)
        name = text_format("%s.%s", name, owner->stage);
    name = text_format("%.120s.%zu.%.80s", name, target->place + 1,
                       owner->variants[target->place].name);
    return text_format("%s/%s", own->folder,
                       g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._=", '-'));
}

// Valgrind expands `suffix`, which follows the path.
static text_list wrapper_for(const simulator *own, const char *path, const char *suffix) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    text_list words = {0}, flags = text_split("--tool=cachegrind --quiet --trace-children=yes "
                                              "--cache-sim=yes --branch-sim=yes",
                                              ' ');
    text_list_add(&words, own->valgrind);
    text_list_extend(&words, &flags);
    text_list_add(&words, text_format("--I1=%s", own->geometry->instruction));
    text_list_add(&words, text_format("--D1=%s", own->geometry->data));
    text_list_add(&words, text_format("--LL=%s", own->geometry->last));
    text_list_add(&words, text_format("--cachegrind-out-file=%s%s",
                                      text_replace(absolute, '%', "%%"), suffix));
    return words;
}

// Every process of one whole run leaves a file.
static status simulate_program(const simulator *own, const probe_target *target, json_t *fields,
                               const char *sum, reason *why) {
    const char *parts;
    uint64_t runs;
    if (scratch_folder(&parts, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    text_list wrapper = wrapper_for(own, parts, "/%p");
    text_list_add(&wrapper, "--log-file=/dev/null");
    status outcome = STATUS_OK;
    if (target->access.wrap(target->runner, target->variant, &wrapper, 0, 1, &runs)) {
        text_list paths = matching_paths(parts, "*");
        outcome = paths.count > 0 ? cachegrind_sum(fields, &paths, NULL, runs, sum, why)
                                  : FAIL(why, STATUS_BAD_INPUT, "cachegrind left no counts");
    }
    remove_folder(parts);
    return outcome;
}

// Cachegrind cannot be started and stopped, so a worker runs twice, alike but for one last batch,
// and the counts are subtracted.
static status simulate_loop(const simulator *own, const probe_target *target, json_t *fields,
                            const char *sum, reason *why) {
    char *without = text_format("%s.without.out", stem_of(own, target)),
         *with = text_format("%s.with.out", stem_of(own, target));
    text_list first = wrapper_for(own, without, ""), second = wrapper_for(own, with, "");
    uint64_t iterations = 1, units = 0;
    for (int tries = 1;; tries++) {
        if (!target->access.wrap(target->runner, target->variant, &first, iterations, 0, &units) ||
            !target->access.wrap(target->runner, target->variant, &second, iterations, iterations,
                                 &units))
            return STATUS_OK;
        if (cachegrind_sum(fields, &(text_list){&with, 1}, without, units, sum, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        double instructions =
            get_number(json_object_get(fields, "counts"), "instructions") * (double)units;
        if (instructions >= INSTRUCTIONS_MIN || target->owner->declared->has_reset ||
            tries == GROWTH_TRIES)
            return STATUS_OK;
        iterations <<= (int)ceil(log2(4 * INSTRUCTIONS_MIN / fmax(instructions, 1000)));
    }
}

static status observe(void *state, const probe_target *target, json_t *fields, reason *why) {
    const char *sum = text_format("%s.out", stem_of(state, target));
    progress_step("simulating %s", target->owner->variants[target->place].name);
    set_text(fields, "counts_file", sum);
    return (target->owner->variants->command ? simulate_program : simulate_loop)(state, target,
                                                                                 fields, sum, why);
}

const probe cachegrind_probe = {"cachegrind", false, open_probe, observe};
