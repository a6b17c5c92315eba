// Forks while another thread is nearly always inside the allocator. Its handler is registered
// before the allocator's, and allocates in the child. Each child uses and frees the blocks that it
// inherits.
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORKS = 40, BLOCKS = 24, HANG_SECONDS = 60 };

static atomic_size_t rounds;

static void allocate_in_child(void) {
    alarm(HANG_SECONDS);
    free(malloc(200000));
}

static void register_first(void) {
    pthread_atfork(NULL, NULL, allocate_in_child);
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = register_first;

static void *churn(void *unused) {
    for (;; rounds++)
        free(calloc(1, rounds % 2 ? 70000 : 100 << 20));
    return unused;
}

static int use_inherited(char **blocks) {
    for (int i = 0; i < BLOCKS; i++) {
        size_t size = (size_t)1 << i;
        char *longer = realloc(blocks[i], 2 * size);
        bool kept = longer && longer[0] == i && longer[size - 1] == i;
        free(longer);
        if (!kept)
            return 1;
    }
    return 0;
}

int main(void) {
    static char *blocks[BLOCKS];
    alarm(HANG_SECONDS);
    for (int i = 0; i < BLOCKS; i++) {
        if (!(blocks[i] = malloc((size_t)1 << i)))
            return 1;
        blocks[i][0] = blocks[i][((size_t)1 << i) - 1] = (char)i;
    }
    pthread_t thread;
    int ending = pthread_create(&thread, NULL, churn, NULL);
    for (int i = 0; i < FORKS && ending == 0; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(use_inherited(blocks));
        if (child < 0 || wait(&ending) != child)
            ending = 1;
    }
    _exit(ending != 0);
}
