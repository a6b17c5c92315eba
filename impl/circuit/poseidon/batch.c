// Several hashes at once, each in a lane of AVX-512 IFMA where there is that.
#include <string.h>

#include "base/check.h"
#include "base/isa.h"
#include "circuit/poseidon/poseidon.h"
#include "field/scalar_math.h"

#ifdef __x86_64__
#include "circuit/poseidon/ifma_lanes.h"
#endif

void poseidon_batch(const poseidon *spec, const poseidon_job *jobs, size_t count, bool all_wires) {
    CHECK(count <= POSEIDON_BATCH);
#ifdef __x86_64__
    if (count > 1 && isa_in_use >= ISA_IFMA) {
        run_in_lanes(spec, jobs, count, all_wires);
        return;
    }
#endif
    for (const poseidon_job *job = jobs; job < jobs + count; job++)
        if (all_wires)
            poseidon_wires(spec, job->out, job->values);
        else
            *job->out = poseidon_hash(spec, job->values);
}
