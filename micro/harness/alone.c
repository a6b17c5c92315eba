#include "harness/alone.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "harness/assignment.h"
#include "harness/gate.h"

int worker_run_alone(trial *run, contender *one, const char *under, double seconds) {
    const request *asked = run->asked;
    case_input input = {memfd_create("input", MFD_CLOEXEC)};
    int shared = memfd_create("mailbox", MFD_CLOEXEC), wait_status = 0;
    CHECK(input.descriptor > 0 && shared > 0);
    if (one->gate == GATE_PASS && gate_prepare_input(&(crew){.run = run, .input = &input}, one)) {
        mailbox *box = keep(1, sizeof *box);
        assignment_write(box, run, one);
        snprintf(box->clause, sizeof box->clause, "%s", asked->clause ? asked->clause : "");
        box->alone = 1;
        box->seconds = seconds;
        box->argument = seconds > 0 ? UINT64_MAX : asked->count ? asked->count : 1;
        CHECK(write(shared, box, sizeof *box) == sizeof *box);
        process_spec spec = assignment_process(run, one, NULL);
        spec.program = executable_path();
        spec.descriptors[MAILBOX_FD] = shared;
        spec.descriptors[INPUT_FD] = input.descriptor;
        wait_status = process_run_attached(spec, under);
    }
    close(shared);
    close(input.descriptor);
    return wait_status;
}
