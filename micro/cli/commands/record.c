// Runs a command with the recorder preloaded, and gathers what its processes wrote into one file.
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc/trace/reader.h"
#include "base/numbers.h"
#include "cli/command.h"
#include "os/files.h"
#include "os/output_file.h"
#include "process/process.h"

static const char *output;

// In our own process group and with our terminal, since it is the user's program.
static status run_command(int *wait_status, char *const *words, const char *folder, reason *why) {
    const char *recorder = beside_executable("libassay-record.so");
    if (access(recorder, R_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", recorder, strerror(errno));
    // The loader splits its list at spaces and colons.
    if (strpbrk(recorder, " :$"))
        recorder = text_format("/proc/%d/fd/%d", getpid(), open(recorder, O_RDONLY | O_CLOEXEC));
    setenv("LD_PRELOAD", recorder, 1);
    setenv(RECORDING_FOLDER_VARIABLE, folder, 1);
    pid_t child;
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    int error = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    if (error)
        return FAIL(why, STATUS_BAD_INPUT, "cannot run %s: %s", words[0], strerror(error));
    TEMP_FAILURE_RETRY(waitpid(child, wait_status, 0));
    return STATUS_OK;
}

static void count_records(process_header *process, lane_reader *reader, chunk_header chunk) {
    memset(reader->buffer + chunk.bytes, 0, sizeof reader->buffer - CHUNK_BYTES_MAX);
    reader->at = reader->buffer;
    reader->stop = reader->buffer + chunk.bytes;
    for (record next; lane_next(reader, &next);) {
        if (next.kind == RECORD_WAIT)
            continue;
        process->calls++;
        process->slots = (uint32_t)max_size(process->slots, next.slot + 1);
    }
    process->lanes = (uint32_t)max_size(process->lanes, chunk.lane + 1);
    process->bytes += sizeof chunk + chunk.bytes;
}

// Copies the used part of each chunk. Gives false if the process could not record everything.
static bool append_process(FILE *out, recording_header *header, const char *path) {
    static lane_reader reader;
    FILE *in = fopen(path, "rbe");
    if (!in)
        return false;
    process_header process = {0};
    long start = ftell(out);
    fseek(out, sizeof process, SEEK_CUR);
    chunk_header chunk;
    size_t got;
    while ((got = fread(&chunk, 1, sizeof chunk, in)) == sizeof chunk &&
           fread(reader.buffer, CHUNK_BYTES_MAX, 1, in) == 1 && chunk.bytes <= CHUNK_BYTES_MAX) {
        if (chunk.bytes == 0)
            continue;
        fwrite(&chunk, sizeof chunk, 1, out);
        fwrite(reader.buffer, chunk.bytes, 1, out);
        count_records(&process, &reader, chunk);
    }
    fclose(in);
    fseek(out, start, SEEK_SET);
    if (process.calls > 0) {
        fwrite(&process, sizeof process, 1, out);
        fseek(out, 0, SEEK_END);
        header->processes++;
    }
    return got == 0;
}

static status gather(recording_summary *summary, const char *draft, const text_list *parts,
                     const char *name, reason *why) {
    FILE *out = fopen(draft, "w+be");
    if (!out)
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", name, strerror(errno));
    recording_header header = {.version = RECORDING_VERSION};
    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    fseek(out, sizeof header, SEEK_SET);
    bool whole = true;
    for (size_t i = 0; i < parts->count; i++)
        whole &= append_process(out, &header, parts->items[i]);
    fseek(out, 0, SEEK_SET);
    fwrite(&header, sizeof header, 1, out);
    status outcome;
    if (fflush(out) != 0 || ferror(out) || fsync(fileno(out)) != 0)
        outcome = FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", name, strerror(errno));
    else if (!whole)
        outcome = FAIL(why, STATUS_BAD_INPUT,
                       "a process ran out of disk or memory while recording, so %s was not written",
                       name);
    else if (header.processes == 0)
        outcome =
            FAIL(why, STATUS_BAD_INPUT,
                 "no calls were seen: the program may be static, or have a malloc of its own");
    else
        outcome = recording_validate(summary, fileno(out), name, why);
    fclose(out);
    return outcome;
}

static bool holds_recording(const char *path) {
    return file_starts_with(path, RECORDING_MAGIC);
}

static int run(const text_list *operands) {
    static const output_kind recording_kind = {"a recording", holds_recording};
    if (!output || operands->count == 0)
        return complain("write it as: assay record -o FILE -- COMMAND [ARGUMENT]...");
    output_file file = {output, &recording_kind};
    for (size_t i = 0; i < operands->count; i++)
        options_add_inputs(operands->items[i]);
    const char *folder;
    reason why;
    if (outputs_check(&file, 1, &given.inputs, &why) != STATUS_OK ||
        output_draft_folder(&folder, output, &why) != STATUS_OK)
        return complain(why.text);
    output_watch(output);

    int wait_status = 0;
    recording_summary summary = {0};
    const char *draft = text_format("%s/whole", folder);
    status outcome = run_command(&wait_status, operands->items, folder, &why);
    if (outcome == STATUS_OK && output_opened_meanwhile())
        outcome = FAIL(&why, STATUS_BAD_INPUT,
                       "%s is an input of the command, so it is not overwritten", output);
    // The recording of a command that failed or was interrupted is not whole.
    if (wait_status != 0 && output_has_content(output))
        file.path = text_format("%s" PARTIAL_ENDING, output);
    text_list parts = matching_paths(folder, "0*");
    if (outcome == STATUS_OK)
        outcome = gather(&summary, draft, &parts, output, &why);
    if (outcome == STATUS_OK)
        outcome = output_replace(&file, draft, &why);
    remove_folder(folder);
    if (outcome != STATUS_OK)
        return complain(why.text);

    fprintf(stderr,
            "%s: %" PRIu64 " calls; processes: %" PRIu32 "; threads in one: up to %" PRIu32 "\n",
            text_printable(file.path), summary.calls, summary.processes, summary.lanes);
    if (wait_status == 0)
        return EXIT_FINE;
    complain(text_format("the command %s; the recording goes as far as it got",
                         process_describe_end(wait_status)));
    return EXIT_FAILED;
}

const command record_command = {
    .name = "record",
    .usage = "-o FILE -- COMMAND",
    .help = "save a program's allocation calls",
    .example = "assay record -o cc.rec -- cc -O2 -c big.c",
    .run = run,
    .operands_max = SIZE_MAX,
    .flags = NEEDS_FRESH | RUNS_PROCESSES | ENDS_IN_COMMAND,
    .options =
        (const option[]){{"-o", "FILE", "the recording, for alloc/replay", OPTION_TEXT, &output},
                         STALE_OPTION,
                         {0}},
};
