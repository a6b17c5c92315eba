// A program to record: three threads trade blocks, and a child of a fork ends with _exit.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic(void *) slots[64];

static void *trade(void *unused) {
    for (size_t i = 0; i < 20000; i++) {
        void *block = i % 3 == 0   ? calloc(1 + i % 50, 8)
                      : i % 3 == 1 ? aligned_alloc(64, 128)
                                   : malloc(i % 700);
        free(realloc(atomic_exchange(&slots[i * 5 % 64], block), 1 + i % 300));
    }
    return unused;
}

int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        if (pthread_create(&threads[i], NULL, trade, NULL) != 0)
            return 1;
    if (fork() == 0)
        _exit(trade(NULL) != NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    int ending = 1;
    wait(&ending);
    return ending != 0;
}
