// A proof from a .zkey and a .wtns, as `assay prove` makes it, on the CPU or on some cards.
#include <stdio.h>
#include <stdlib.h>

#include "generate/files/circom.h"
#include "generate/files/scratch.h"
#include "inject/failing_device.h"
#include "prover/loaded_key.h"
#include "ref/lc/script.h"
#include "targets/failures/statement.h"

enum { EMULATED_CARDS = 4 };

typedef struct {
    const statement *claim;
    proving_device device;
    scratch_name zkey, wtns;
    proof last;
} job;

static status prove(void *opaque, reason *why) {
    job *work = opaque;
    loaded_key *key;
    scalar *witness = NULL;
    proof made;
    status outcome = EXPOSED(loaded_key_open(&key, work->zkey.text, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(loaded_key_read_witness(key, &witness, work->wtns.text, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(loaded_key_load(key, &work->device, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(loaded_key_prove(key, &made, witness, "the witness", why));
    if (outcome == STATUS_OK) {
        CHECK(loaded_key_verifier(key)->unsafe);
        CHECK(ref_proof_holds(loaded_key_verifier(key), &made, work->claim->plain + 1));
        CHECK(memcmp(&made.a, &work->last.a, sizeof made.a) != 0 && "each proof is blinded anew");
        work->last = made;
    }
    free(witness);
    loaded_key_close(key);
    return outcome;
}

// Gives false if it named a card that is not there.
static bool open_device(subject *on, proving_device *device) {
    const size_t count = on->stages->device ? choose(&on->input, 4) : 0;
    char text[32], *end = stpcpy(text, on->stages->device ? "cuda" : "cpu");
    bool are_there = true;
    card_list cards = {count};
    for (size_t i = 0; i < count; i++) {
        cards.numbers[i] = (unsigned)choose(&on->input, EMULATED_CARDS + 1);
        are_there &= cards.numbers[i] < EMULATED_CARDS;
        end += sprintf(end, "%c%u", i ? ',' : ':', cards.numbers[i]);
    }
    trace("--device %s", text);
    device_choice choice;
    expect(device_choice_parse(&choice, text, &on->why), &on->why);
    CHECK(memcmp(&choice.cards, &cards, sizeof cards) == 0);
    CHECK((proving_device_open(device, choice, THIS_PROGRAM, &on->why) == STATUS_OK) == are_there);
    if (!are_there)
        return false;
    CHECK(!device->gpu == !on->stages->device);
    CHECK(strstr(device->description.text, count > 1     ? " GPUs, the first being emulator"
                                           : device->gpu ? "the GPU, emulator"
                                                         : "the CPU ("));
    device->gpu = device->gpu ? failing_module(on->curve) : NULL;
    return true;
}

static void put_witness(job *work, const ref_field *field, const circuit *system) {
    circom_file file;
    write_wtns(&file, field, system);
    work->wtns = scratch_put("wtns", file.bytes, file.size);
}

static void try_false_witness(subject *on, job *work) {
    const ref_field *field = &on->oracle->scalars;
    circuit lie = work->claim->system;
    scalar values[STATEMENT_WIRES_MAX];
    for (size_t i = 0; i < lie.variables; i++)
        values[i] = i < lie.inputs ? lie.witness[i] : (scalar){{i}};
    lie.witness = values;
    synthesis model = ref_lc_synthesize(&lie);
    put_witness(work, field, &lie);
    if (ref_rows_hold(field, &model, &on->why) == STATUS_OK)
        expect(prove(work, &on->why), &on->why);
    else
        expect_refused(prove(work, &on->why), STATUS_INVALID, "does not satisfy", &on->why);
    synthesis_free(&model, &system_allocator);
}

static void try_damaged_key(subject *on, job *work) {
    const cursor file = work->claim->zkey;
    key_file opened;
    expect(zkey_open(&opened, "it", file, cpu_curves, &on->why), &on->why);
    *(uint8_t *)opened.header_points.at ^= 1;
    scratch_put("zkey", file.at, file.left);
    expect_refused(prove(work, &on->why), STATUS_BAD_INPUT, work->zkey.text, &on->why);
}

void prove_from_files(subject *on, rng *generator) {
    statement claim = statement_choose(on, generator);
    job work = {&claim};
    if (open_device(on, &work.device)) {
        scratch_open();
        work.zkey = scratch_put("zkey", claim.zkey.at, claim.zkey.left);
        put_witness(&work, &on->oracle->scalars, &claim.system);
        expect(sweep(&on->input, prove, &work, &on->why), &on->why);
        try_false_witness(on, &work);
        try_damaged_key(on, &work);
        work.device.card_bytes = 1;
        if (work.device.gpu) {
            expect_refused(prove(&work, &on->why), STATUS_NO_MEMORY,
                           "0 MiB are allowed; --device cpu", &on->why);
            CHECK(!strstr(on->why.text, "on card") == (work.device.cards.count < 2));
        }
        scratch_close();
    }
    statement_free(&claim);
}
