// Calls before any constructor has run, and after every destructor. The clauses start this program
// again: once for each call that could be its very first, and once for each of habits.h.
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/clauses/habits.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/race.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

#define SCENE_WORD "--lifetime-scene"

enum { SCENES = 2 * (CALL_FREE + 1), STEPS = 250, EARLY = 12, STAGES = 3 };

static bool playing;
static unsigned scene;
static rng generator;

static const habit *habit_of(unsigned number) {
    return number >= SCENES ? &habits[number - SCENES] : NULL;
}

static void live_a_while(bool on_threads) {
    mixture_in_each_band(mixture_quick_range(on_threads), &generator, STEPS);
}

// The first blocks, which may come from a buffer for bootstrapping, meet each fate at each stage.
static void use_first_blocks(unsigned stage) {
    for (uint32_t i = stage; i < EARLY; i += STAGES) {
        uint32_t slot = MIXTURE_SLOTS + i;
        size_t size = book.blocks[slot].size;
        trial_doing("the use of one of the program's first blocks");
        if ((i + scene) % 4 != 0)
            book_call((alloc_call){CALL_REALLOC, 0, (size << (i + scene) % 4 * 3) / 16 + 1}, slot);
        book_call((alloc_call){CALL_FREE}, slot);
    }
}

static void note_stage(const char *name) {
    snprintf(trial.record->stage, sizeof trial.record->stage, "%s", name);
}

static void live_again(void *group) {
    cohort_finish(group);
}

// Outside the span from its constructor to its destructor, an allocator may take shortcuts that
// only suit a few calls on one thread.
static void live_in_earnest(void) {
    life_range range = mixture_quick_range(false);
    range.allows[SIZE] = 1U << scene % TO_40M;
    range.allows[NUMBER] = 1 << MANY;
    range.allows[ENDING] = 1 << ALL_DIE;
    const life plan = life_draw(&range, &generator);
    mixture_finish();
    clocks_take_over();
    cohort group = cohort_begin(&plan, 0);
    trial_judge_growth(&(repeated_work){live_again, &group, 2, life_bytes(&plan)});
    if (scene >= SCENES / 2) {
        delays_install();
        race_small_blocks(&generator, 1);
    }
}

static void after_destructors(int exit_status, void *unused) {
    (void)exit_status, (void)unused;
    note_stage("after the destructors");
    book_check_all();
    use_first_blocks(2);
    live_a_while(scene % 2 == 1);
    live_in_earnest();
}

// For threads that are still running to meet what the destructors have done.
static void linger(int exit_status, void *unused) {
    enum { MILLISECONDS = 5 };
    (void)exit_status, (void)unused;
    poll(NULL, 0, MILLISECONDS);
}

static void before_constructors(int count, char **words, char **environment) {
    if (count != 4 || strcmp(words[1], SCENE_WORD) != 0)
        return;
    playing = true;
    environ = environment; // libc has yet to set it, and the allocator's switches are there
    scene = (unsigned)strtoul(words[2], NULL, 10);
    trial_join((int)strtol(words[3], NULL, 10));
    generator = trial_stream(scene);
    const habit *own = habit_of(scene);
    note_stage(own ? own->stage : "before the constructors");
    // Handlers run newest first, so this follows the loader's, which runs the destructors.
    on_exit(own ? linger : after_destructors, NULL);
    book_open(MIXTURE_SLOTS + EARLY, 4096);
    if (own && own->prepare)
        own->prepare();
    if (own)
        return;
    for (uint32_t i = 0; i < EARLY; i++) {
        call_kind kind = (call_kind)((scene + i) % (CALL_FREE + 1));
        alloc_call call = {kind, 0, 64U << (scene / 2 + i) % 6 * (i ? 1 : 2), 64};
        if (kind == CALL_CALLOC || kind == CALL_REALLOCARRAY)
            call.extra = 1;
        if (kind != CALL_FREE && !(trial.record->births >> kind & 1))
            continue;
        alloc_call_spell(trial.activity, call);
        book_call(call, MIXTURE_SLOTS + i);
    }
    trial_find_extensions();
    use_first_blocks(0);
    // Later scenes have threads even now.
    live_a_while(scene >= SCENES / 2);
    if (scene % 3 == 0)
        live_in_earnest();
    note_stage("in the constructors, after calls that came before them");
}

__attribute__((section(".preinit_array"),
               used)) static __typeof__(before_constructors) *const early = before_constructors;

// The libraries' constructors have run by now.
__attribute__((constructor)) static void between(void) {
    if (!playing)
        return;
    if (habit_of(scene)) {
        trial_find_extensions();
        habit_of(scene)->play(&generator);
        exit(0);
    }
    note_stage("after calls that came before the constructors");
    book_check_all();
    use_first_blocks(1);
    live_a_while(true);
    note_stage("in the destructors");
    exit(0);
}

// Not with setenv, which would call malloc.
static void preload_cxx_library(void) {
    static char setting[2 * PATH_MAX];
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            continue;
        snprintf(setting, sizeof setting, "%s:libstdc++.so.6", *variable);
        *variable = setting;
    }
}

static void start_scene(void *opaque) {
    const unsigned number = *(unsigned *)opaque;
    char words[2][16];
    snprintf(words[0], sizeof words[0], "%u", number);
    snprintf(words[1], sizeof words[1], "%d", trial.record_file);
    if (habit_of(number) && habit_of(number)->needs_cxx)
        preload_cxx_library();
    execl("/proc/self/exe", "assay", SCENE_WORD, words[0], words[1], NULL);
    trial_skip("cannot start the worker again");
}

static void run_scenes(unsigned first, unsigned end) {
    enum { PATIENCE_MS = 5000 };
    trial_record *record = trial.record;
    for (unsigned number = first; number < end; number++) {
        *trial.activity = '\0';
        const int ending = trial_watch(start_scene, &number, PATIENCE_MS);
        if (ending == 0)
            continue;
        trial_doing("calls %s: %s", record->stage, record->activity);
        if (ending == CHILD_HUNG)
            trial_fail("it hung");
        reason fault = record->why;
        reason_set(&record->why, "%s: %s", record->stage, fault.text);
        trial_require(ending);
    }
}

void model_lifetime(void) {
    run_scenes(0, SCENES);
}

void model_process(void) {
    run_scenes(SCENES, SCENES + HABITS);
}
