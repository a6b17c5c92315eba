#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "cases/lc/whole.h"
#include "groth16/circom/circom.h"
#include "ref/curve.h"

// NAME.wtns beside NAME.r1cs, or else the witness.wtns that circom's tools write.
static const char *witness_path(assay_job *job, const char *file) {
    static char named[PATH_MAX], usual[PATH_MAX];
    if (*assay_text(job, "witness"))
        return assay_text(job, "witness");
    const char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file,
               *dot = strrchr(name, '.');
    snprintf(named, sizeof named, "%.*s.wtns", (int)(dot ? (size_t)(dot - file) : strlen(file)),
             file);
    snprintf(usual, sizeof usual, "%.*switness.wtns", (int)(name - file), file);
    if (access(named, F_OK) != 0 && access(usual, F_OK) != 0)
        assay_refuse(job,
                     "%s has no witness: there is no %s or %s; name one with --set witness=FILE",
                     file, named, usual);
    return access(named, F_OK) == 0 ? named : usual;
}

static void prepare(assay_job *job) {
    const char *file = assay_text(job, "file");
    if (!*file)
        assay_skip(job, "it needs a circuit: --set file=CIRCUIT.r1cs");
    const char *witness = witness_path(job, file);
    known_fields known = known_fields_of(cpu_curves);
    cursor r1cs, wtns;
    circom_circuit read;
    reason why;
    require(job, file_map(&r1cs, file, &why), &why);
    require(job, file_map(&wtns, witness, &why), &why);
    assay_allow_seconds(job, 1e-6 * (double)r1cs.left);
    require(job, circom_read(&read, file, r1cs, witness, wtns, &known, &why), &why);

    const given_rows *rows = &read.loaded.rows;
    synthesis expected = model_synthesis(
        job, &read.loaded,
        (circuit_size){rows->rows, read.loaded.variables, rows->starts[SIDES * rows->rows]});
    if (ref_rows_hold(&ref_curve_of((curve_id)read.field)->scalars, &expected, &why) != STATUS_OK)
        assay_fail(job, "%s does not satisfy %s: %s", witness, file, why.text);
    whole_input_create(job, (curve_id)read.field, &read.loaded, &expected);
    circom_free(&read);
    file_unmap(wtns);
    file_unmap(r1cs);
}

static const assay_case r1cs_case = {
    .name = "lc/r1cs",
    .help = "the rows of your own circom circuit, on either curve",
    .unit = "constraint",
    .params =
        (const assay_option[]){
            {.name = "file", .fallback = "", .help = "the .r1cs", .kind = ASSAY_FILE},
            {.name = "witness",
             .fallback = "",
             .help = "the .wtns, if it is not NAME.wtns or witness.wtns beside it",
             .kind = ASSAY_FILE},
            THREADS_PARAM,
            {0}},
    .variants = container_variants,
    .prepare = prepare,
    .setup = whole_setup,
    .loop = whole_loop,
    .check = whole_check,
    .clauses = container_clauses,
    .flags = ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(r1cs_case)
