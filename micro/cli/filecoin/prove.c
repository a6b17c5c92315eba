// assay filecoin prove KIND INPUT --params DIR -o PROOF
#include "filecoin/prover/prover.h"

#include "cli/filecoin/keys.h"
#include "cli/filecoin/proof_file.h"
#include "filecoin/prover/key_files.h"
#include "os/activity.h"
#include "os/output_file.h"

static const char *folder, *output, *device_name = "auto", *isa = "best";
static int64_t card_mib, only_partition = -1;

enum { KIND, INPUT };

static void show_phases(const readings *phases) {
    for (size_t i = 0; i < phases->count && given.verbose; i++)
        complain(text_format("%-10s %9.3f s", phases->items[i].name, phases->items[i].value / 1e9));
}

static status prove_all(output_file *file, filecoin_prover *work, const vanilla *input,
                        readings *phases, reason *why) {
    const size_t partitions = only_partition < 0 ? vanilla_partitions(input) : 1;
    uint8_t *bytes = arena_alloc(partitions, BELLMAN_PROOF_BYTES);
    file->bytes = bytes;
    file->size = partitions * BELLMAN_PROOF_BYTES;
    activity_begin(partitions == 1 ? "proving" : "proving the partitions");
    uint64_t mark = clock_wall_ns();
    status outcome = only_partition < 0
                         ? filecoin_prove_all(work, bytes, input, activity_count, phases, why)
                         : filecoin_prove(work, bytes, input, (size_t)only_partition, phases, why);
    readings_lap(phases, "proving", &mark);
    return outcome;
}

static status choose_isa(reason *why) {
    static const assay_option sets = {.name = "--isa", .words = ISA_WORDS};
    status outcome = option_validate(&sets, isa, why);
    return outcome == STATUS_OK ? proving_isa_choose(option_word(&sets, isa), why) : outcome;
}

// Everything else that can be refused is, before the key is loaded.
static int run(const text_list *operands) {
    if (!folder)
        return complain("give the folder of keys: --params DIR");
    if (!output)
        return complain("give the file to write: -o PROOF");
    const uint64_t start = clock_wall_ns();
    uint64_t mark = start;
    output_file file = {output, &proofs_kind};
    device_choice choice;
    proving_device device;
    vanilla *input = NULL;
    filecoin_prover *work = NULL;
    readings phases = {0};
    reason why;
    text_list_add(&given.inputs, operands->items[INPUT]);
    status outcome = device_choice_parse(&choice, device_name, &why);
    if (outcome == STATUS_OK)
        outcome = choose_isa(&why);
    if (outcome == STATUS_OK)
        outcome = outputs_check(&file, 1, &given.inputs, &why);
    if (outcome == STATUS_OK)
        outcome = filecoin_read_input(&input, operands->items[KIND], operands->items[INPUT], &why);
    if (outcome == STATUS_OK && only_partition >= 0)
        outcome =
            filecoin_check_partition(input, operands->items[INPUT], (size_t)only_partition, &why);
    if (outcome == STATUS_OK) {
        activity_begin(text_format("checking %s", operands->items[INPUT]));
        outcome = vanilla_check(input, &why);
    }
    if (outcome == STATUS_OK) {
        readings_lap(&phases, "input", &mark);
        activity_begin(text_format("loading %s", key_title(vanilla_shape(input))));
        outcome = proving_device_open(&device, choice, beside_executable(CUDA_MODULE_FILE), &why);
        device.card_bytes = (size_t)card_mib << 20;
    }
    if (outcome == STATUS_OK)
        outcome = filecoin_prover_open(&work, vanilla_shape(input), folder, &device, &why);
    readings_lap(&phases, "key", &mark);
    if (outcome == STATUS_OK)
        outcome = prove_all(&file, work, input, &phases, &why);
    activity_end();
    if (outcome == STATUS_OK)
        outcome = outputs_write(&file, 1, &why);
    if (outcome == STATUS_OK) {
        const size_t partitions = file.size / BELLMAN_PROOF_BYTES;
        show_phases(&phases);
        warn_if_unsafe(filecoin_prover_key(work), key_title(vanilla_shape(input)));
        complain(text_format("proved and verified %zu partition%s in %.2f s on %s", partitions,
                             partitions == 1 ? "" : "s", (double)(clock_wall_ns() - start) / 1e9,
                             device.description.text));
    }
    filecoin_prover_close(work);
    vanilla_close(input);
    return prover_exit_status(outcome, &why);
}

const command filecoin_prove_command = {
    .name = "filecoin prove",
    .usage = "KIND INPUT --params DIR -o PROOF",
    .help = "prove an input: 192 verified bytes a partition",
    .example = "assay filecoin prove porep c1.json --params keys -o proof.bin",
    .run = run,
    .operands_min = 2,
    .operands_max = 2,
    .flags = NEEDS_FRESH,
    .options =
        (const option[]){
            PARAMS_OPTION("the folder that holds the .params", &folder),
            {"-o", "PROOF", "the file to write; - for stdout", OPTION_TEXT, &output},
            {"--partition", "N", "only this one, counting from 0 (all)", OPTION_WHOLE,
             &only_partition, 0, INT32_MAX},
            DEVICE_OPTION(&device_name),
            {"--isa", "NAME", "the CPU's instructions: portable, adx, avx2 or ifma (best)",
             OPTION_TEXT, &isa, .words = ISA_WORDS},
            {"--card-memory", "MIB", "the most to take on each card (all that is free)",
             OPTION_WHOLE, &card_mib, 1, 1 << 30},
            CONTEXT_OPTIONS,
            {"--verbose", NULL, "show the time of each phase", OPTION_FLAG, &given.verbose},
            STALE_OPTION,
            {0}},
    .list_operands = filecoin_kinds,
};
