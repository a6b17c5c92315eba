// Runs a fuzz target on files and folders of inputs, with no fuzzing engine.
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/target.h"

static size_t replayed;

// The buffer has the input's exact size, so that ASan sees a read beyond it.
static int replay(const char *path, const struct stat *facts, int kind) {
    if (kind == FTW_D)
        return 0;
    size_t size = (size_t)facts->st_size;
    FILE *file = fopen(path, "rbe");
    uint8_t *bytes = malloc(size + !size);
    bool whole = file && bytes && fread(bytes, 1, size, file) == size;
    if (whole) {
        trace("input %s", path);
        LLVMFuzzerTestOneInput(bytes, size);
        replayed++;
    }
    free(bytes);
    if (file)
        fclose(file);
    return whole ? 0 : -1;
}

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        if (ftw(words[i], replay, 8) != 0) {
            fprintf(stderr, "cannot read %s: %s\n", words[i], strerror(errno));
            return 2;
        }
    }
    if (replayed == 0) {
        fprintf(stderr, "usage: %s FILE-OR-FOLDER..., with at least one input\n", words[0]);
        return 2;
    }
    printf("%s: %zu inputs replayed\n", words[0], replayed);
    return 0;
}
