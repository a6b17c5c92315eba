// Calls before any constructor has run, and after every destructor. The clause starts this program
// again, once for each call that could be its very first.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cases/alloc/model/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/trial.h"

#define SCENE_WORD "--lifetime-scene"

enum { SCENES = 2 * (CALL_FREE + 1), STEPS = 1500, EARLY = 12, STAGES = 3 };

static bool playing;
static unsigned scene;
static rng generator;

// Later scenes have threads even before the constructors.
static void live_a_while(bool threaded) {
    life_range range = trial_range();
    range.allows[INTERLUDE] = 1 << NO_INTERLUDE;
    range.allows[SIZE] &= ~(1U << TO_40M);
    if (!threaded)
        range.allows[BORN_ON] = range.allows[RESIZED_ON] = range.allows[DIES_ON] = 1 << SAME_THREAD;
    mixture_run(&range, &generator, STEPS);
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

static void after_destructors(int exit_status, void *unused) {
    (void)exit_status, (void)unused;
    note_stage("after the destructors");
    book_check_all();
    use_first_blocks(2);
    live_a_while(scene % 2 == 1);
    mixture_finish();
}

static void live_in_fork_handler(void) {
    note_stage("in a fork handler that was registered before the first call");
    live_a_while(false);
}

static void live_in_child(void *unused) {
    (void)unused;
    note_stage("in the child of a fork whose handlers allocate");
    live_a_while(true);
}

static void fork_with_handlers(void *unused) {
    enum { PATIENCE_MS = 3000 };
    trial_require(trial_apart(live_in_child, unused, PATIENCE_MS));
}

static void before_constructors(int count, char **words, char **environment) {
    if (count != 4 || strcmp(words[1], SCENE_WORD) != 0)
        return;
    playing = true;
    environ = environment; // libc has yet to set it, and the allocator's switches are there
    scene = (unsigned)strtoul(words[2], NULL, 10);
    trial_join((int)strtol(words[3], NULL, 10));
    generator = trial_stream(scene);
    note_stage("before the constructors");
    // Handlers run newest first, so this follows the loader's, which runs the destructors.
    on_exit(after_destructors, NULL);
    if (scene >= SCENES)
        pthread_atfork(live_in_fork_handler, live_in_fork_handler, live_in_fork_handler);
    book_open(MIXTURE_SLOTS + EARLY, 4096);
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
    live_a_while(scene >= SCENES / 2 && scene < SCENES);
    note_stage("in the constructors, after calls that came before them");
}

__attribute__((section(".preinit_array"),
               used)) static __typeof__(before_constructors) *const early = before_constructors;

// The libraries' constructors have run by now.
__attribute__((constructor)) static void between(void) {
    if (!playing)
        return;
    note_stage("after calls that came before the constructors");
    book_check_all();
    use_first_blocks(1);
    if (scene >= SCENES)
        fork_with_handlers(NULL);
    live_a_while(true);
    note_stage("in the destructors");
    exit(0);
}

static void start_scene(void *number) {
    char words[2][16];
    snprintf(words[0], sizeof words[0], "%u", *(unsigned *)number);
    snprintf(words[1], sizeof words[1], "%d", trial.record_file);
    execl("/proc/self/exe", "assay", SCENE_WORD, words[0], words[1], NULL);
    trial_skip("cannot start the worker again");
}

void model_lifetime(void) {
    trial_record *record = trial.record;
    for (unsigned number = 0; number <= SCENES; number++) {
        trial_doing("calls before the constructors, or after the destructors");
        int ending = trial_apart(start_scene, &number, 0);
        if (ending == 0)
            continue;
        reason fault = record->why;
        reason_set(&record->why, "%s: %s", record->stage, fault.text);
        trial_doing("calls %s: %s", record->stage, record->activity);
        trial_require(ending);
    }
}
