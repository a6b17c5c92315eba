// Any preloaded allocator, through the C library's entry points and C++'s operators. A library may
// give no coverage to steer by, so one step can sweep sizes, boundaries or alignments.
//
// Input format 1: the steps of generate/steps.h. corpus/malloc depends on it.
#include "engine/target.h"
#include "generate/steps.h"

__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    steps_prepare(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    steps_begin((choices){bytes, size}, NULL);
    steps_take_all();
    preloaded_end();
    return 0;
}
