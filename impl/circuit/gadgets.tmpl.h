// Every circuit, over the container that was included before. Defines build_circuit, and if
// LC_TABLE is defined, an lc_table of that name.

#include <string.h>

#include "base/numbers.h"
#include "circuit/circuit.h"

#include "lc/operators.tmpl.h"

#include "circuit/boolean.tmpl.h"

#include "circuit/word.tmpl.h"

#include "circuit/given.tmpl.h"
#include "circuit/number.tmpl.h"
#include "circuit/sha256.tmpl.h"

#include "circuit/poseidon/gadget.tmpl.h"

#include "circuit/netlist/steps.tmpl.h"

// `work` is from circuit_begin, and is left for circuit_finish.
static void build_circuit(builder *work, const circuit *wanted) {
    if (work->failed)
        return;
    backend state;
    backend_open(work, &state);
    if (wanted->kind == CIRCUIT_SHA256)
        synthesize_sha256(work, wanted);
    else if (wanted->kind == CIRCUIT_ROWS)
        synthesize_rows(work, wanted);
    else if (wanted->kind == CIRCUIT_NETLIST)
        synthesize_netlist(work, wanted);
    else
        synthesize_script(work, wanted);
    backend_close(work);
    work->backend = NULL;
}

#ifdef LC_TABLE
static status synthesize(const void *plan, synthesis_report *report, const circuit *wanted,
                         const builder_options *options, reason *why) {
    (void)plan;
    builder work;
    circuit_begin(&work, wanted, LC_HINTED, options);
    build_circuit(&work, wanted);
    return circuit_finish(&work, report, why);
}

const lc_table LC_TABLE = {.synthesize = synthesize};
#endif
