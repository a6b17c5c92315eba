// Cachegrind cannot be started and stopped, so a worker runs twice, alike but for one last batch,
// and the counts are subtracted.
#include "harness/cachegrind.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/profile.h"
#include "harness/progress.h"

const cache_geometry cache_geometries[] = {
    {"zen4", "32 KiB L1i, 32 KiB L1d, 32 MiB last level", "32768,8,64", "32768,8,64",
     "33554432,16,64"},
    {"zen5", "32 KiB L1i, 48 KiB L1d, 32 MiB last level", "32768,8,64", "49152,12,64",
     "33554432,16,64"},
    {"l2", "32 KiB L1i, 32 KiB L1d, 1 MiB last level", "32768,8,64", "32768,8,64", "1048576,8,64"},
    {0},
};

// The batch grows by instructions, not by time, so that its length repeats.
static const double INSTRUCTIONS_MIN = 5e6;
enum { WARM_UP_BATCHES = 2, GROWTH_TRIES = 4 };

char *cachegrind_stem(const cachegrind_setup *setup, const trial *run, const contender *one) {
    char *name = text_format("%s", run->declared->name);
    for (size_t i = 0; i < run->params.count; i++)
        name = text_format("%s.%s", name, run->params.items[i].value);
    if (run->stage)
        name = text_format("%s.%s", name, run->stage);
    name = text_format("%.120s.%zu.%.80s", name, (size_t)(one - run->contenders) + 1, one->name);
    for (char *letter = name; *letter; letter++)
        if (!isalnum((uint8_t)*letter) && !strchr("._=", *letter))
            *letter = '-';
    return text_format("%s/%s", setup->folder, name);
}

text_list cachegrind_words(const cachegrind_setup *setup, const char *path, const char *suffix) {
    const char *words[] = {
        setup->valgrind,
        "--tool=cachegrind",
        "--quiet",
        "--trace-children=yes",
        "--cache-sim=yes",
        "--branch-sim=yes",
        text_format("--I1=%s", setup->geometry->instruction),
        text_format("--D1=%s", setup->geometry->data),
        text_format("--LL=%s", setup->geometry->last),
        text_format("--cachegrind-out-file=%s%s", text_replace(path, '%', "%%"), suffix),
    };
    text_list under = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_list_add(&under, words[i]);
    return under;
}

// Gives the last batch's units through `units`. A last batch of no iterations only resets.
static bool simulate(crew *team, contender *one, const cachegrind_setup *setup, const char *path,
                     uint64_t iterations, uint64_t last_iterations, uint64_t *units) {
    text_list under = cachegrind_words(setup, path, "");
    worker hand;
    bool going = worker_start(&hand, team, one, &under) && worker_order(&hand, ORDER_SETUP, 0);
    for (int i = 0; going && i < WARM_UP_BATCHES; i++)
        going = worker_order(&hand, ORDER_BATCH, iterations);
    if (!going || !worker_order(&hand, ORDER_BATCH, last_iterations))
        return false;
    *units = hand.box->cost.units;
    return worker_retire(&hand);
}

void cachegrind_count(crew *team, contender *one, const cachegrind_setup *setup) {
    char *stem = cachegrind_stem(setup, team->run, one);
    char *without = text_format("%s.without.out", stem), *with = text_format("%s.with.out", stem);
    uint64_t iterations = 1, units = 0;
    for (int tries = 1;; tries++) {
        progress_step("simulating %s", one->name);
        if (!simulate(team, one, setup, without, iterations, 0, &units) ||
            !simulate(team, one, setup, with, iterations, iterations, &units)) {
            if (one->gate == GATE_FAIL)
                one->reason =
                    text_format("passed the gate, then under cachegrind: %s", one->reason);
            return;
        }
        reason why;
        one->raw_counts_path = text_format("%s.out", stem);
        if (profile_sum(one, &(text_list){&with, 1}, without, units, &why) != STATUS_OK) {
            team->run->refused = text_format("%s; is the disk full?", why.text);
            return;
        }
        double instructions = one->counts.items[0].value * (double)units;
        if (instructions >= INSTRUCTIONS_MIN || team->run->declared->reset || tries == GROWTH_TRIES)
            return;
        iterations <<= (int)ceil(log2(4 * INSTRUCTIONS_MIN / fmax(instructions, 1000)));
    }
}
