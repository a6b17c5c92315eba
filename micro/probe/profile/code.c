#include "probe/profile/code.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "elf/symbols.h"
#include "os/files.h"
#include "probe/profile/lines.h"
#include "result/profile.h"

// DWARF's numbers on x86-64.
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16 };

typedef struct code_file {
    const char *path;
    const char *unnamed;  // what its code is called where it has no symbol
    symbol_file *symbols; // NULL until a sample falls in it
    GHashTable *sites;    // by offset in the file
} code_file;

// What is known of one address. Unwinding from these is far quicker than through libdw each time.
typedef struct {
    code_place place;
    const char *inlined_in; // the next function outwards that is the program's own, or NULL
    bool is_outermost;
    // The caller's stack pointer is a register plus an offset, and the rest is saved relative to
    // it.
    bool has_caller, from_frame_pointer;
    uint64_t offset, return_at, frame_pointer_at; // the last is 0 if the register is unchanged
} site;

static void free_file(void *block) {
    code_file *file = block;
    g_clear_pointer(&file->symbols, symbols_close);
    g_hash_table_unref(file->sites);
    g_free(file);
}

GHashTable *code_files_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
}

// Two builds of a program seldom have one name.
static const char *unnamed_in(const char *path, bool is_program) {
    if (path[0] == '[')
        return profile_frame(path); // [vdso]
    return profile_frame(text_format(PROFILE_UNNAMED "%s]", is_program ? "the program"
                                                            : g_str_has_prefix(path, "//anon")
                                                                ? "memory"
                                                                : basename(path)));
}

code_file *code_file_at(GHashTable *files, const char *path, bool is_program) {
    // A build may have replaced it since an earlier turn.
    size_t mark = arena_mark();
    g_autofree char *key = g_strconcat(file_stamp(path), path, NULL);
    arena_release(mark);
    code_file *file = g_hash_table_lookup(files, key);
    if (file)
        return file;
    file = g_new(code_file, 1);
    *file = (code_file){text_format("%s", path), unnamed_in(path, is_program), NULL,
                        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_hash_table_insert(files, g_steal_pointer(&key), file);
    return file;
}

static bool find_address(Dwarf_Addr *address, Dwfl_Module *module, uint64_t offset) {
    GElf_Addr bias;
    GElf_Phdr segment;
    Elf *elf = dwfl_module_getelf(module, &bias);
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr + bias;
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

static bool is_toolchains(const char *source) {
    static const char *const signs[] = {"/rustc/",       "/rustlib/src/", "/rust/deps/",
                                        "/usr/include/", "/include/c++/", "/lib/gcc/",
                                        "/lib/clang/"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        found |= strstr(source, signs[i]) != NULL;
    return found;
}

static bool is_systems(const char *path) {
    return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
}

static size_t first_own(const source_frame *frames, size_t from, size_t count) {
    while (from < count && frames[from].file && is_toolchains(frames[from].file))
        from++;
    return from;
}

// The arena keeps only the site's own text.
static void name_site(site *found, const code_file *file, Dwarf_Addr address) {
    symbol_file *symbols = file->symbols;
    source_frame frames[INLINED_MAX];
    size_t count = symbols_frames(frames, symbols, address), mark = arena_mark();
    if (count == 0 && (frames[0] = (source_frame){symbols_at(symbols, address)}).symbol)
        count = 1;
    if (count == 0)
        return;
    size_t own = first_own(frames, 0, count), chosen = MIN(own, count - 1),
           next = is_systems(file->path) ? count : first_own(frames, chosen + 1, count);
    text_list names = {0};
    for (size_t i = count; i-- > 0;)
        text_list_add(&names, profile_frame(symbols_stable_name(frames[i].symbol)));
    char *function = g_strdup(names.items[count - 1 - chosen]),
         *all = g_strdup(text_join(&names, ";"));
    char *outer = next < count ? g_strdup(names.items[count - 1 - next]) : NULL;
    arena_release(mark);
    const source_frame *at = &frames[chosen];
    found->place = (code_place){arena_own(function, g_free),
                                at->line > 0 ? lines_key(at->file, at->line, at->first_line) : NULL,
                                arena_own(all, g_free), own < count && !is_systems(file->path)};
    found->inlined_in = arena_own(outer, g_free);
}

// The offset from the caller's stack pointer at which a register is saved, or 0.
static uint64_t saved_at(Dwarf_Frame *frame, int number, bool *is_undefined) {
    Dwarf_Op room[3], *steps;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &steps, &count) != 0)
        return 0;
    *is_undefined = count == 0 && steps;
    return count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst
               ? steps[1].number
               : 0;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *(*find_table)(Dwfl_Module *, Dwarf_Addr *),
                             Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Addr bias;
    Dwarf_CFI *table = find_table(module, &bias);
    Dwarf_Frame *frame;
    return table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0 ? frame : NULL;
}

static void find_caller(site *found, Dwfl_Module *module, Dwarf_Addr address) {
    Dwarf_Frame *frame = frame_in(dwfl_module_eh_cfi, module, address);
    frame = frame ? frame : frame_in(dwfl_module_dwarf_cfi, module, address);
    Dwarf_Op *steps;
    size_t count;
    if (frame && dwarf_frame_cfa(frame, &steps, &count) == 0 && count == 1 &&
        steps->atom == DW_OP_bregx) {
        found->from_frame_pointer = steps->number == FRAME_POINTER;
        found->offset = steps->number2;
        found->return_at = saved_at(frame, RETURN_ADDRESS, &found->is_outermost);
        found->frame_pointer_at = saved_at(frame, FRAME_POINTER, &(bool){false});
        found->has_caller =
            found->return_at && (found->from_frame_pointer || steps->number == STACK_POINTER);
    }
    free(frame);
}

static const site *site_in(code_file *file, uint64_t offset) {
    site *found = g_hash_table_lookup(file->sites, GSIZE_TO_POINTER(offset));
    if (found)
        return found;
    found = g_new0(site, 1);
    found->place = (code_place){file->unnamed, NULL, file->unnamed};
    file->symbols = file->symbols ? file->symbols : symbols_open(file->path);
    Dwfl_Module *module = symbols_module(file->symbols);
    Dwarf_Addr address;
    if (module && find_address(&address, module, offset)) {
        name_site(found, file, address);
        find_caller(found, module, address);
    }
    g_hash_table_insert(file->sites, GSIZE_TO_POINTER(offset), found);
    return found;
}

static const site *site_at(const GArray *mappings, uint64_t address) {
    static const site nowhere = {{PROFILE_UNNAMED "memory]", NULL, PROFILE_UNNAMED "memory]"}};
    for (size_t i = mappings->len; i-- > 0;) {
        const code_mapping *one = &g_array_index(mappings, code_mapping, i);
        if (address - one->start < one->size)
            return site_in(one->file, address - one->start + one->offset);
    }
    return &nowhere;
}

const code_place *code_place_at(const GArray *mappings, uint64_t address) {
    return &site_at(mappings, address)->place;
}

static bool read_word(uint64_t *word, const stack_record *stack, uint64_t address) {
    uint64_t at = (address - stack->stack_pointer) / sizeof *word;
    if (stack->size == 0 || at >= stack->words[stack->size / sizeof *word] / sizeof *word)
        return false;
    *word = stack->words[at];
    return true;
}

static const char *caller_at(const site *at, const char *function) {
    if (at->place.is_own && strcmp(at->place.function, function) != 0)
        return at->place.function;
    return at->inlined_in && strcmp(at->inlined_in, function) != 0 ? at->inlined_in : NULL;
}

GString *code_unwind(const GArray *mappings, const stack_record *stack, const char *function,
                     const char **caller) {
    const site *at = site_at(mappings, stack->address);
    GString *frames = g_string_new(at->place.frames);
    uint64_t frame_pointer = stack->frame_pointer, stack_pointer = stack->stack_pointer, address;
    *caller = caller_at(at, function);
    while (at->has_caller) {
        uint64_t callers = (at->from_frame_pointer ? frame_pointer : stack_pointer) + at->offset;
        if (callers <= stack_pointer || !read_word(&address, stack, callers + at->return_at))
            break;
        // In an epilogue it has been popped already, and is then not in the copy.
        if (at->frame_pointer_at)
            read_word(&frame_pointer, stack, callers + at->frame_pointer_at);
        stack_pointer = callers;
        at = site_at(mappings, address - 1); // within the call
        *caller = *caller ? *caller : caller_at(at, function);
        g_string_prepend(g_string_prepend_c(frames, ';'), at->place.frames);
    }
    return at->is_outermost ? frames : g_string_prepend(frames, PROFILE_NO_CALLERS ";");
}
