#include "run/workers/findings.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "result/read.h"
#include "result/timeline.h"

void findings_collect(const worker *own, variant_run *one) {
    const mailbox *box = own->box;
    if (box->warning.text[0])
        text_list_add(&own->serves->gate.warnings, box->warning.text);
    if (box->has_digest)
        set_text(one->findings, "digest", text_format("%016" PRIx64, box->digest));
    for (size_t i = 0; i < min_size(box->variables_read.count, VARIABLES_MAX); i++)
        text_list_add_new(&one->variables_read, box->variables_read.names[i]);
    variant_note_peak(one, (double)box->peak_bytes);
    if (box->has_live_bytes) {
        set_integer(one->findings, "peak_live_bytes", (double)box->peak_live_bytes);
        set_integer(one->findings, "live_bytes", (double)box->live_bytes);
    }
    set_readings(one->findings, "facts", &box->facts);
    set_timeline(one->findings, &box->spans);
    for (size_t i = 0; i < CONTEXT_MAX && box->context[i].key[0]; i++)
        result_add_context(own->group->run->result, box->context[i].key, box->context[i].text);
    if (box->malloc_path[0] &&
        binary_open(&one->provider, box->malloc_path, &(reason){""}) != STATUS_OK)
        one->provider = NULL;
}
