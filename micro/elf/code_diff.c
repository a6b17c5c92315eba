// Nothing is disassembled. Where bytes differ, they must be an address or a displacement that leads
// to the same thing in both builds.
#include "elf/code_diff.h"

#include <string.h>

#include "elf/image.h"
#include "elf/symbols.h"

enum { CALL = 0xe8, JUMP = 0xe9, BRANCH = 0x80, RIP_RELATIVE_MASK = 0xc7, RIP_RELATIVE = 0x05 };

typedef struct {
    const image *a, *b;
} builds;

static bool is_same_place(builds both, uint64_t in_a, uint64_t in_b) {
    const image_part *a = image_part_at(both.a, &in_a), *b = image_part_at(both.b, &in_b);
    // One new string moves all that follow it. That changes the data, and not what uses them.
    return a && b && strcmp(a->key, b->key) == 0 &&
           (in_a - a->address == in_b - b->address || (a->is_data && a->size != b->size));
}

static uint64_t pointer_at(const image_part *part, size_t at) {
    uint64_t word;
    memcpy(&word, part->bytes + at, sizeof word);
    return word;
}

static uint64_t distance_at(const image_part *part, size_t at) {
    int32_t word;
    memcpy(&word, part->bytes + at, sizeof word);
    return (uint64_t)word;
}

// Whether the word at `at` is an address, or a distance to one, with the same meaning in both.
typedef bool excuse(builds both, const image_part *a, const image_part *b, size_t at);

static bool is_pointer(builds both, const image_part *a, const image_part *b, size_t at) {
    return is_same_place(both, pointer_at(a, at), pointer_at(b, at));
}

static bool is_operand(builds both, const image_part *a, const image_part *b, size_t at) {
    uint64_t ours = distance_at(a, at), theirs = distance_at(b, at);
    if (both.a->is_at_fixed_address && is_same_place(both, ours, theirs))
        return true;
    uint8_t before = at > 0 ? a->bytes[at - 1] : 0;
    bool is_memory = (before & RIP_RELATIVE_MASK) == RIP_RELATIVE;
    if (!is_memory && before != CALL && before != JUMP && (before & 0xf0) != BRANCH)
        return false;
    // It counts from the instruction's end, and an immediate of 1, 2 or 4 bytes may come between.
    for (size_t immediate = 0; immediate <= (is_memory ? 4 : 0); immediate += MAX(immediate, 1)) {
        size_t end = at + 4 + immediate;
        if (is_same_place(both, a->address + end + ours, b->address + end + theirs))
            return true;
    }
    return false;
}

// An entry of a switch's table counts from the table's start, which no symbol marks. But that is
// so near that counting from the entry lands in the same function, or just after it.
static bool is_jump(builds both, const image_part *a, const image_part *b, size_t at) {
    enum { FUNCTIONS_BACK = 4 };
    const image_part *ours = image_symbol_before(both.a, a->address + at + distance_at(a, at));
    for (int tries = 0; ours && tries < FUNCTIONS_BACK; tries++) {
        const image_part *theirs = image_part_named(both.b, ours->key);
        if (ours->is_code && theirs &&
            a->address + distance_at(a, at) - ours->address ==
                b->address + distance_at(b, at) - theirs->address)
            return true;
        ours = image_symbol_before(both.a, ours->address - 1);
    }
    return false;
}

// The end of the word that excuses the byte at `differing`, or 0.
static size_t excused_until(builds both, const image_part *a, const image_part *b,
                            size_t differing) {
    static const struct {
        bool in_code;
        size_t width, alignment;
        excuse *holds;
    } excuses[] = {{true, 4, 1, is_operand}, {false, 8, 8, is_pointer}, {false, 4, 4, is_jump}};
    for (size_t i = 0; i < COUNT_OF(excuses); i++)
        for (size_t back = 0; back < excuses[i].width && back <= differing; back++) {
            size_t at = differing - back, end = at + excuses[i].width;
            if (excuses[i].in_code == a->is_code && end <= a->size &&
                (a->address + at) % excuses[i].alignment == 0 && excuses[i].holds(both, a, b, at))
                return end;
        }
    return 0;
}

static bool is_same_part(builds both, const image_part *a, const image_part *b) {
    if (!b || a->size != b->size || !a->bytes != !b->bytes)
        return false;
    for (size_t at = 0; a->bytes && at < a->size;)
        if (!(at = a->bytes[at] == b->bytes[at] ? at + 1 : excused_until(both, a, b, at)))
            return false;
    return true;
}

static bool have_same_data(builds both) {
    const GArray *ours = both.a->relocations, *theirs = both.b->relocations;
    bool same = ours->len == theirs->len && !both.a->loads_from_beside_it;
    for (size_t i = 0; same && i < ours->len; i++) {
        GElf_Rela a = g_array_index(ours, GElf_Rela, i), b = g_array_index(theirs, GElf_Rela, i);
        same = a.r_info == b.r_info && is_same_place(both, a.r_offset, b.r_offset) &&
               (a.r_addend == b.r_addend ||
                is_same_place(both, (uint64_t)a.r_addend, (uint64_t)b.r_addend));
    }
    for (size_t i = 0; same && i < both.a->sections->len; i++) {
        const image_part *a = &g_array_index(both.a->sections, image_part, i);
        same = !a->is_data || is_same_part(both, a, image_part_named(both.b, a->key));
    }
    return same;
}

static void add_changed_functions(GHashTable *names, builds both) {
    for (size_t i = 0; i < both.a->symbols->len; i++) {
        const image_part *a = &g_array_index(both.a->symbols, image_part, i);
        if (a->is_code && !is_same_part(both, a, image_part_named(both.b, a->key)))
            g_hash_table_add(names, (gpointer)g_intern_string(symbols_stable_name(a->name)));
    }
}

static code_diff *compare(builds both) {
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    add_changed_functions(names, both);
    add_changed_functions(names, (builds){both.b, both.a});
    code_diff *found = g_new(code_diff, 1);
    found->functions = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    found->is_same = !found->functions && have_same_data(both);
    return found;
}

const code_diff *code_diff_of(const binary *a, const binary *b) {
    static GHashTable *known;
    if (!a || !b)
        return NULL;
    known = known ?: g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = g_strconcat(a->sha256, b->sha256, NULL);
    if (g_hash_table_contains(known, key) || binary_changed(a) || binary_changed(b))
        return g_hash_table_lookup(known, key);
    image *ours = image_open(a->path), *theirs = image_open(b->path);
    code_diff *found = ours && theirs ? compare((builds){ours, theirs}) : NULL;
    image_close(ours);
    image_close(theirs);
    g_hash_table_insert(known, g_steal_pointer(&key), found);
    return found;
}
