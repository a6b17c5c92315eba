#include "groth16/circom/sections.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const uint8_t *cursor_take(cursor *from, size_t bytes) {
    if (bytes > from->left) {
        from->overrun = true;
        from->left = 0;
        return NULL;
    }
    from->at += bytes;
    from->left -= bytes;
    return from->at - bytes;
}

static void cursor_copy(cursor *from, void *to, size_t bytes) {
    const uint8_t *source = cursor_take(from, bytes);
    if (source)
        memcpy(to, source, bytes);
}

uint32_t cursor_u32(cursor *from) {
    uint32_t value = 0;
    cursor_copy(from, &value, sizeof value);
    return value;
}

uint64_t cursor_u64(cursor *from) {
    uint64_t value = 0;
    cursor_copy(from, &value, sizeof value);
    return value;
}

scalar cursor_scalar(cursor *from) {
    scalar value = {{0}};
    cursor_copy(from, &value, sizeof value);
    return value;
}

const char *file_recognise(cursor file) {
    static const struct {
        const char *start, *what;
    } kinds[] = {
        {"r1cs", "an .r1cs file"},
        {"wtns", "a .wtns file"},
        {"zkey", "a .zkey file"},
        {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the real file"},
        {"\xfd"
         "7zXZ",
         "compressed with xz; unpack it first"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"ptau", "a .ptau file"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (file.left >= strlen(kinds[i].start) &&
            memcmp(file.at, kinds[i].start, strlen(kinds[i].start)) == 0)
            return kinds[i].what;
    return file.left == 0 ? "empty" : NULL;
}

static const char *title_of(const section_index *index, uint32_t id) {
    const char *title = id < SECTION_IDS ? index->format->titles[id] : NULL;
    return title ? title : "not needed here";
}

status sections_index(section_index *index, const char *name, cursor file,
                      const file_format *format, reason *why) {
    *index = (section_index){.name = name, .format = format};
    if (file.left < 4 || memcmp(file.at, format->magic, 4) != 0) {
        const char *what = file_recognise(file);
        if (!what)
            what = file.at[0] == '{' || file.at[0] == '[' ? "JSON" : "something else";
        return FAIL(why, STATUS_BAD_INPUT, "%s should be a .%s file, but it is %s", name,
                    format->magic, what);
    }
    cursor_take(&file, 4);
    uint32_t version = cursor_u32(&file), count = cursor_u32(&file);
    if (version > format->version_max)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is of version %" PRIu32 ", and the newest known is %" PRIu32, name, version,
                    format->version_max);
    for (uint32_t i = 0; i < count && !file.overrun; i++) {
        uint32_t id = cursor_u32(&file);
        uint64_t length = cursor_u64(&file);
        if (!file.overrun && id == 0 && length == 0)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is damaged: it has only zeros where a section should start", name);
        if (!file.overrun && length > file.left)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is cut short: section %" PRIu32 " (%s) needs %" PRIu64
                        " bytes, and %zu are left",
                        name, id, title_of(index, id), length, file.left);
        cursor body = {cursor_take(&file, length), length, false};
        if (id >= SECTION_IDS || file.overrun)
            continue;
        if (index->bodies[id].at)
            return FAIL(why, STATUS_BAD_INPUT, "%s has section %" PRIu32 " twice", name, id);
        index->bodies[id] = body;
    }
    return file.overrun
               ? FAIL(why, STATUS_BAD_INPUT, "%s is cut short in its list of sections", name)
               : STATUS_OK;
}

status sections_get(const section_index *index, cursor *body, unsigned id, reason *why) {
    *body = index->bodies[id];
    return body->at ? STATUS_OK
                    : FAIL(why, STATUS_BAD_INPUT, "%s has no section %u (%s)", index->name, id,
                           title_of(index, id));
}

status sections_get_sized(const section_index *index, cursor *body, unsigned id, size_t bytes,
                          reason *why) {
    if (sections_get(index, body, id, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return body->left == bytes ? STATUS_OK
                               : FAIL(why, STATUS_BAD_INPUT,
                                      "%s promises %zu bytes in section %u (%s), which has %zu",
                                      index->name, bytes, id, title_of(index, id), body->left);
}

known_fields known_fields_of(const cpu_curve *const *curves) {
    known_fields known = {.count = CURVE_COUNT};
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        known.fields[curve] = &curves[curve]->scalars;
        known.names[curve] = curves[curve]->name;
    }
    return known;
}

// By the top limb of their primes: others that circom can compile for.
static const char *foreign_curve(const scalar *prime) {
    return prime->limbs[3] == 0x12ab655e9a2ca556   ? "BLS12-377, "
           : prime->limbs[3] == 0x4000000000000000 ? "Pallas or Vesta, "
                                                   : "";
}

status sections_read_field(const section_index *index, cursor *header, size_t *which,
                           const known_fields *known, reason *why) {
    uint32_t size = cursor_u32(header);
    scalar prime = size == sizeof(scalar) ? cursor_scalar(header) : (scalar){{0}};
    if (header->overrun)
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short in its header", index->name);
    if (size != sizeof(scalar))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is over a field of %" PRIu32
                    " bytes; only BLS12-381 and BN254 are supported",
                    index->name, size);
    for (*which = 0; *which < known->count; ++*which)
        if (memcmp(&prime, &known->fields[*which]->modulus, sizeof prime) == 0)
            return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT,
                "%s is over %sthe prime 0x%016" PRIx64 "...%016" PRIx64
                "; only BLS12-381 and BN254 are supported",
                index->name, foreign_curve(&prime), prime.limbs[3], prime.limbs[0]);
}

status file_map(cursor *file, const char *path, reason *why) {
    struct stat facts;
    const char *trouble = NULL;
    *file = (cursor){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        trouble = "it is not a regular file";
    } else if (facts.st_size > 0) {
        void *start = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (start == MAP_FAILED)
            trouble = strerror(errno);
        else
            *file = (cursor){start, (size_t)facts.st_size, false};
    }
    close(descriptor);
    return trouble ? FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, trouble) : STATUS_OK;
}

void file_unmap(cursor file) {
    if (file.at)
        munmap((void *)file.at, file.left);
}
