// assay filecoin setup KIND --sector-size SIZE --params DIR
#include "filecoin/prover/setup.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/filecoin/keys.h"
#include "os/activity.h"
#include "os/files.h"
#include "os/output_file.h"

enum { MIB = 1 << 20 };

static const char *folder, *device_name = "auto";

// A ceremony's key cannot be made again.
static const output_kind key_kind = {"a key from `assay filecoin setup`", filecoin_setup_made};

// Each file is the first `size` bytes of one stream.
static output_file files[KEY_FILES];
static struct {
    const char *folder, *path;
    FILE *stream;
} drafts[KEY_FILES];
static size_t streamed;

static void remove_drafts(void) {
    for (size_t i = 0; i < KEY_FILES && drafts[i].path; i++) {
        unlink(drafts[i].path);
        rmdir(drafts[i].folder);
    }
}

// A draft may be tens of GiB, and the work looks up too seldom to poll a flag.
static void remove_drafts_and_die(int number) {
    remove_drafts();
    signal(number, SIG_DFL);
    raise(number);
}

static status refuse(const output_file *file, reason *why) {
    return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", file->path, strerror(errno));
}

static status check_disk(const char *place, reason *why) {
    const size_t bytes = files[KEY_PARAMS].size + files[KEY_VK].size;
    struct statvfs disk;
    if (statvfs(place, &disk) != 0 || bytes <= disk.f_bavail * disk.f_frsize)
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT, "the key needs %zu MiB of disk in %s, and %zu MiB are free",
                divide_up(bytes, MIB), folder, disk.f_bavail * disk.f_frsize / MIB);
}

static status open_drafts(reason *why) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_drafts_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < KEY_FILES; i++) {
        if (output_draft_folder(&drafts[i].folder, files[i].path, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        drafts[i].path = text_format("%s/draft", drafts[i].folder);
        drafts[i].stream = fopen(drafts[i].path, "wxe");
        if (!drafts[i].stream)
            return refuse(&files[i], why);
    }
    return check_disk(drafts[KEY_PARAMS].folder, why);
}

static status write_drafts(void *context, const void *bytes, size_t size, reason *why) {
    (void)context;
    for (size_t i = 0; i < KEY_FILES; i++) {
        const size_t own = min_size(size, excess_over(files[i].size, streamed));
        if (fwrite(bytes, 1, own, drafts[i].stream) != own)
            return refuse(&files[i], why);
    }
    // The disk then works beside the next piece, and not after the last.
    sync_file_range(fileno(drafts[KEY_PARAMS].stream), (off_t)streamed, 0, SYNC_FILE_RANGE_WRITE);
    streamed += size;
    activity_count(streamed / MIB, divide_up(files[KEY_PARAMS].size, MIB));
    return STATUS_OK;
}

// Signals wait, so that the two files are always a pair.
static status put_in_place(reason *why) {
    CHECK(streamed == files[KEY_PARAMS].size);
    for (size_t i = 0; i < KEY_FILES; i++)
        if (fflush(drafts[i].stream) != 0 || fsync(fileno(drafts[i].stream)) != 0)
            return refuse(&files[i], why);
    activity_end();
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    status outcome = outputs_check(files, KEY_FILES, &given.inputs, why);
    for (size_t i = 0; i < KEY_FILES && outcome == STATUS_OK; i++)
        outcome = output_replace(&files[i], drafts[i].path, why);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return outcome;
}

static status name_files(const filecoin_shape *shape, reason *why) {
    static key_path paths[KEY_FILES];
    for (key_file_kind kind = 0; kind < KEY_FILES; kind++) {
        files[kind] = (output_file){paths[kind].text, &key_kind};
        if (key_path_of(&paths[kind], folder, shape, kind, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return make_folders(folder, why) == STATUS_OK
               ? outputs_check(files, KEY_FILES, &given.inputs, why)
               : STATUS_BAD_INPUT;
}

static status make_key(const filecoin_shape *shape, const proving_device *device, reason *why) {
    keyed_circuit own;
    activity_begin("building the circuit");
    status outcome = keyed_circuit_open(&own, shape, why);
    if (outcome == STATUS_OK)
        outcome = filecoin_setup_check(&own, shape, device, why);
    if (outcome == STATUS_OK) {
        files[KEY_PARAMS].size = bellman_params_bytes(&own.size);
        files[KEY_VK].size = bellman_vk_bytes(&own.size);
        outcome = open_drafts(why);
    }
    if (outcome == STATUS_OK) {
        activity_begin(text_format("making %s, in MiB", key_title(shape)));
        outcome = filecoin_setup(&(byte_sink){write_drafts}, &own, shape, given.asked.options.seed,
                                 device, why);
    }
    if (outcome == STATUS_OK)
        outcome = put_in_place(why);
    activity_end();
    for (size_t i = 0; i < KEY_FILES && drafts[i].stream; i++)
        fclose(drafts[i].stream);
    remove_drafts();
    keyed_circuit_close(&own);
    return outcome;
}

static int run(const text_list *operands) {
    if (!folder)
        return complain("give a folder for the keys, apart from any real ones: --params DIR");
    const uint64_t start = clock_wall_ns();
    filecoin_shape shape;
    device_choice choice;
    proving_device device;
    reason why;
    status outcome = filecoin_asked_shape(&shape, operands->items[0], &why);
    if (outcome == STATUS_OK)
        outcome = device_choice_parse(&choice, device_name, &why);
    if (outcome == STATUS_OK)
        outcome = name_files(&shape, &why);
    if (outcome == STATUS_OK)
        outcome = proving_device_open(&device, choice, beside_executable(CUDA_MODULE_FILE), &why);
    if (outcome == STATUS_OK)
        outcome = make_key(&shape, &device, &why);
    if (outcome == STATUS_OK) {
        warn_if_unsafe(&(verifying_key){.unsafe = true}, key_title(&shape));
        complain(text_format("wrote %s (%zu MiB) and its .vk in %.2f s on %s",
                             files[KEY_PARAMS].path, divide_up(files[KEY_PARAMS].size, MIB),
                             (double)(clock_wall_ns() - start) / 1e9, device.description.text));
    }
    return prover_exit_status(outcome, &why);
}

const command filecoin_setup_command = {
    .name = "filecoin setup",
    .usage = "KIND --sector-size SIZE --params DIR",
    .help = "keys for benchmarks only: anyone can forge their proofs",
    .example = "assay filecoin setup porep --sector-size 2KiB --params keys",
    .run = run,
    .operands_min = 1,
    .operands_max = 1,
    .flags = NEEDS_FRESH,
    .options = (const option[]){SECTOR_SIZE_OPTION,
                                PARAMS_OPTION("the folder for the .params and the .vk", &folder),
                                DEVICE_OPTION(&device_name),
                                SEED_OPTION,
                                STALE_OPTION,
                                {0}},
    .list_operands = filecoin_kinds,
};
