#include "cases/alloc/model/book.h"

#include <sys/resource.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/system/kernel_file.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/contract.h"

ledger book;

void book_open(uint32_t slots, size_t dense_bytes) {
    reason why;
    if (ledger_open(&book, trial.table, slots, &why) != STATUS_OK)
        trial_skip("%s", why.text);
    book.dense_bytes = dense_bytes;
    book.samples = dense_bytes < page_size() ? 2 : 8;
    book.scans_zeros = true;
}

void book_call(alloc_call call, uint32_t slot) {
    enum { CALLS_BETWEEN_CHECKS = 1 << 14 };
    reason why;
    call.slot = slot;
    if (ledger_call(&book, call, &why) != STATUS_OK) {
        if (book.refused)
            trial_refused(book.refused, why.text);
        trial_fail("%s", why.text);
    }
    trial_progress();
    if (book.calls % CALLS_BETWEEN_CHECKS == 0)
        trial_check_pace();
}

void book_check_all(void) {
    reason why;
    if (ledger_check_all(&book, &why) != STATUS_OK)
        trial_fail("%s", why.text);
}

static unsigned limited_resource;
static struct rlimit usual_limit;

void book_limit(bool is_data, size_t spare_bytes) {
    // The thread's own state is set up while there is still room for it.
    trial.table->free(trial.table->malloc(1));
    book.may_fail = true;
    limited_resource = is_data ? RLIMIT_DATA : RLIMIT_AS;
    getrlimit(limited_resource, &usual_limit);
    const size_t used =
        is_data ? kernel_file_number("/proc/self/status", "VmData", 0) : process_bytes(false);
    setrlimit(limited_resource, &(struct rlimit){min_size(usual_limit.rlim_cur, used + spare_bytes),
                                                 usual_limit.rlim_max});
}

void book_lift_limit(void) {
    book.may_fail = false;
    setrlimit(limited_resource, &usual_limit);
}
