#include <stdio.h>
#include <string.h>

#include "worker/describe.h"
#include "worker/mailbox.h"
#include "worker/serve.h"

int main(int count, char **words) {
    if (count > 1 && strcmp(words[1], WORKER_SERVE) == 0)
        return serve(words, words[2]);
    if (count > 1 && strcmp(words[1], WORKER_DESCRIBE) == 0)
        return describe_cases(words + 2);
    fputs(WORKER_PROGRAM " is for assay's own use\n", stderr);
    return 2;
}
