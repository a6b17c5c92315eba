// Filecoin's circuits, on a sparse sector of any registered proof. Its vanilla proof must pass its
// check, come back from a file and satisfy the circuit, and with any one value changed it must not.
// A small WindowPoSt may also get a key and be proved.
//
// Input format 1: the kind, the registered proof's number, and then the choices below in their
// order. corpus/filecoin depends on it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/isa.h"
#include "base/threads.h"
#include "engine/target.h"
#include "filecoin/prover/prover.h"
#include "filecoin/prover/setup.h"
#include "filecoin/prover/verifier.h"
#include "filecoin/vanilla/protocol/registry.h"
#include "ref/curve.h"
#include "ref/lc/netlist.h"

enum { NUMBERS = 20, SECTORS_MAX = 5, PROVED_PARTITIONS_MAX = 2 };

static reason why;

static void expect_refusal(status got, status wanted, const char *what) {
    if (got != wanted)
        fault("%s gave status %d, not %d", what, got, wanted);
    trace("%s: %s", what, why.text);
}

static scalar *values_of(const vanilla *input, size_t partition) {
    scalar *values = malloc(filecoin_value_count(vanilla_shape(input)) * sizeof *values);
    CHECK(values);
    vanilla_values(input, partition, values);
    return values;
}

// Closes it.
static void expect_same_values(vanilla *read, const scalar *values, size_t partition) {
    expect(vanilla_check(read, &why), &why);
    scalar *again = values_of(read, partition);
    CHECK(memcmp(again, values, filecoin_value_count(vanilla_shape(read)) * sizeof *values) == 0);
    free(again);
    vanilla_close(read);
}

static void read_with_wrong_contexts(const char *path, proof_kind kind, vanilla_context context) {
    vanilla *read;
    expect_refusal(vanilla_read(&read, (kind + 1) % PROOF_KINDS, path, &context, &why),
                   STATUS_BAD_INPUT, "reading it as another kind");
    vanilla_context wrong[] = {context, context, context};
    wrong[0].registered_proof = "StackedDrg";
    wrong[1].miner_id++;
    wrong[2].sector_id++;
    for (size_t i = 0; i < (kind == KIND_POREP ? COUNT_OF(wrong) : 1); i++)
        expect_refusal(vanilla_read(&read, kind, path, &wrong[i], &why),
                       i == 0 ? STATUS_BAD_INPUT : STATUS_INVALID,
                       "reading it as of another type, miner or sector");
}

// As the daemon gets them. A verifier takes the sectors as a set.
static void pass_in_parts(vanilla *made, const vanilla_context *context, const scalar *values,
                          size_t partition) {
    const size_t count = vanilla_part_count(made);
    vanilla_part parts[SECTORS_MAX + 1];
    for (size_t i = 0; i < count; i++)
        expect(
            vanilla_write_part(made, count - 1 - i, (char **)&parts[i].bytes, &parts[i].size, &why),
            &why);
    parts[count] = parts[0];
    vanilla *read;
    expect(vanilla_parse_parts(&read, KIND_WINDOW_POST, "them", parts, count, context, &why), &why);
    expect_same_values(read, values, partition);
    expect_refusal(
        vanilla_parse_parts(&read, KIND_WINDOW_POST, "them", parts, count + 1, context, &why),
        STATUS_BAD_INPUT, "one sector twice");
    for (size_t i = 0; i < count; i++)
        free((void *)parts[i].bytes);
}

static void pass_through_file(vanilla *made, const vanilla_context *context, const scalar *values,
                              size_t partition) {
    const filecoin_shape *shape = vanilla_shape(made);
    char *bytes, path[sizeof "/proc/self/fd/2147483647"];
    size_t size;
    vanilla *read;
    expect(vanilla_write(made, FORM_WRAPPED, &bytes, &size, &why), &why);
    const int file = memfd_create("vanilla", 0);
    CHECK(write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    CHECK(vanilla_file_is_wrapped(path));
    expect(vanilla_read(&read, shape->kind, path, context, &why), &why);
    CHECK(strcmp(vanilla_proof_name(read), context->registered_proof) == 0);
    expect_same_values(read, values, partition);
    read_with_wrong_contexts(path, shape->kind, *context);
    close(file);
    free(bytes);
}

static status survey(const netlist *net, const scalar *values, void *room, uint64_t seed) {
    const packed_witness witness = packed_witness_compute(room, net, values, threads_available());
    const status outcome = ref_netlist_survey(
        &(fingerprint){0}, &ref_curve_of(CURVE_BLS12_381)->scalars, net, &witness, &why);
    return outcome == STATUS_OK ? ref_netlist_sample(net, values, &witness, seed, &why) : outcome;
}

static void try_circuit(choices *input, const filecoin_shape *shape, scalar *values) {
    netlist *net;
    expect(filecoin_netlist(&net, shape, &why), &why);
    CHECK(net->size.values == filecoin_value_count(shape) &&
          net->size.inputs == filecoin_input_count(shape));
    void *room = malloc(packed_witness_bytes(net));
    CHECK(room);
    // The first input of SnapDeals is a choice, and at 2 KiB the next choice is as good.
    const size_t changed = 2 + choose(input, 1 << 24) % (net->size.values - 2);
    expect(survey(net, values, room, changed), &why);
    trace("value %zu is changed", changed);
    scalar_add(filecoin_field(), &values[changed], &values[changed], &filecoin_field()->one);
    expect_refusal(survey(net, values, room, changed), STATUS_INVALID, "the circuit");
    free(room);
    netlist_close(net);
}

static status write_stream(void *stream, const void *bytes, size_t size, reason *cause) {
    return fwrite(bytes, 1, size, stream) == size
               ? STATUS_OK
               : FAIL(cause, STATUS_UNAVAILABLE, "cannot write a key in " P_tmpdir);
}

static void try_as_another_key(const char *folder, const char *path) {
    const filecoin_shape other = filecoin_shape_of(KIND_WINDOW_POST, SECTOR_8MIB);
    filecoin_verifier *verifier;
    key_path vk;
    expect(key_path_of(&vk, folder, &other, KEY_VK, &why), &why);
    for (int is_there = 0; is_there < 2; is_there++) {
        CHECK(!is_there || link(path, vk.text) == 0);
        expect_refusal(filecoin_verifier_open(&verifier, &other, folder, &why), STATUS_BAD_INPUT,
                       "using it for another size");
        CHECK(strstr(why.text, "window-post at 2KiB"));
        filecoin_verifier_close(verifier);
    }
    CHECK(unlink(vk.text) == 0);
}

// The files are gone on return, since the two have mapped them.
static void open_key(filecoin_prover **work, filecoin_verifier **verifier,
                     const filecoin_shape *shape, const proving_device *device, uint64_t seed) {
    char folder[] = P_tmpdir "/assay-keys-XXXXXX";
    key_path params, vk;
    keyed_circuit own;
    CHECK(mkdtemp(folder));
    expect_refusal(filecoin_verifier_open(verifier, shape, folder, &why), STATUS_BAD_INPUT,
                   "a folder with no key");
    filecoin_verifier_close(*verifier);
    expect(key_path_of(&params, folder, shape, KEY_PARAMS, &why), &why);
    expect(key_path_of(&vk, folder, shape, KEY_VK, &why), &why);
    expect(keyed_circuit_open(&own, shape, &why), &why);
    require_to_start(filecoin_setup_check(&own, shape, device, &why), &why);
    FILE *stream = fopen(params.text, "wxe");
    CHECK(stream);
    expect(filecoin_setup(&(byte_sink){write_stream, stream}, &own, shape, seed, device, &why),
           &why);
    CHECK((size_t)ftell(stream) == bellman_params_bytes(&own.size));
    CHECK(fclose(stream) == 0 && link(params.text, vk.text) == 0 && filecoin_setup_made(vk.text));
    keyed_circuit_close(&own);
    try_as_another_key(folder, vk.text);
    expect(filecoin_prover_open(work, shape, folder, device, &why), &why);
    expect(filecoin_verifier_open(verifier, shape, folder, &why), &why);
    CHECK(unlink(params.text) == 0 && unlink(vk.text) == 0 && rmdir(folder) == 0);
}

static void ignore_progress(size_t done, size_t partitions) {
    CHECK(done <= partitions);
}

static void prove(choices *input, const vanilla *made) {
    uint8_t proofs[PROVED_PARTITIONS_MAX * BELLMAN_PROOF_BYTES];
    const size_t size = vanilla_partitions(made) * BELLMAN_PROOF_BYTES;
    device_choice choice;
    proving_device device;
    filecoin_prover *work;
    filecoin_verifier *verifier;
    trace("it gets a key, and is proved");
    expect(device_choice_parse(&choice, "auto", &why), &why);
    expect(proving_device_open(&device, choice, "/dev/null", &why), &why);
    open_key(&work, &verifier, vanilla_shape(made), &device, choose(input, 256));
    expect(filecoin_prove_all(work, proofs, made, ignore_progress, &(readings){0}, &why), &why);
    expect(filecoin_verify(verifier, made, proofs, size, &why), &why);
    expect_refusal(filecoin_verify(verifier, made, proofs, size - 1, &why), STATUS_INVALID,
                   "a short proof");
    const size_t bit = choose(input, 1 << 16) % (8 * size);
    proofs[bit / 8] ^= (uint8_t)(1 << bit % 8);
    expect_refusal(filecoin_verify(verifier, made, proofs, size, &why), STATUS_INVALID,
                   "a proof with one bit changed");
    filecoin_verifier_close(verifier);
    filecoin_prover_close(work);
}

// Larger ones take more than a second.
static bool has_small_circuit(const filecoin_shape *shape) {
    return shape->size == SECTOR_2KIB || shape->kind == KIND_WINNING_POST ||
           (shape->kind == KIND_WINDOW_POST && shape->size < SECTOR_32GIB);
}

// Challenges that follow from a commitment need the whole sector first.
static bool is_quick_to_make(const registered_proof *type) {
    return type->shape.size == SECTOR_2KIB ||
           (type->rule != DRAWN_FROM_COMMITMENT && type->rule != DRAWN_SYNTHETICALLY);
}

static void run(choices input) {
    const proof_kind kind = (proof_kind)choose(&input, PROOF_KINDS);
    registered_proof type;
    if (!registered_proof_numbered(&type, kind, choose(&input, NUMBERS)) ||
        !is_quick_to_make(&type))
        return;
    const cpu_isa isa = (cpu_isa)choose(&input, ISA_COUNT);
    isa_in_use = isa < isa_best() ? isa : isa_best();
    pretend_cores(1 + choose(&input, 4));
    vanilla_context context = {choose(&input, 1 << 16), true, .registered_proof = type.name,
                               .sector_given = true};
    context.sector_id = choose(&input, 1 << 16);
    context.sectors = kind == KIND_WINDOW_POST ? 1 + choose(&input, SECTORS_MAX) : 0;
    const uint64_t seed = context.randomness[0] = (uint8_t)choose(&input, 256);
    trace("%s, of %s", proof_kind_names[kind], type.name);
    vanilla *made;
    expect(vanilla_make(&made, &type.shape, &context, seed, &why), &why);
    const size_t partition = choose(&input, 256) % vanilla_partitions(made);
    scalar *values = values_of(made, partition);
    pass_through_file(made, &context, values, partition);
    if (kind == KIND_WINDOW_POST)
        pass_in_parts(made, &context, values, partition);
    if (has_small_circuit(&type.shape))
        try_circuit(&input, &type.shape, values);
    if (kind == KIND_WINDOW_POST && type.shape.size == SECTOR_2KIB &&
        vanilla_partitions(made) <= PROVED_PARTITIONS_MAX && choose(&input, 256) == 'P')
        prove(&input, made);
    free(values);
    vanilla_close(made);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_slow_input(run, bytes, size);
}
