// The worker as a library, for a program that has cases of its own. Cargo builds a benchmark as a
// program, which the loader will not open as it does a shared object.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/system/user_library.h"
#include "worker/describe.h"
#include "worker/mailbox.h"
#include "worker/serve.h"

// The program calls this with its own words, once it has registered its cases.
EXPORTED int assay_worker_main(int count, char **words);

int assay_worker_main(int count, char **words) {
    if (count != 4)
        return 2;
    if (strcmp(words[3], WORKER_DESCRIBE) == 0)
        return describe_cases(words + count);
    // So that the program's calls of getenv are seen.
    reason why;
    if (user_program_rebind(dlopen(words[2], RTLD_NOW | RTLD_NOLOAD), &why) != STATUS_OK) {
        fprintf(stderr, "%s\n", why.text);
        return 2;
    }
    return serve(words, NULL);
}
