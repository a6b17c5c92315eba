#include "elf/image.h"

#include <string.h>

#include "elf/file.h"
#include "elf/search.h"

enum { START_UP_FUNCTION_MAX = 80 };

static const image_part *covering(GArray *parts, uint64_t address) {
    const image_part *part = last_from(parts, offsetof(image_part, address), address);
    return part && address - part->address < part->size ? part : NULL;
}

// Aliases go by name, so that both builds choose the same one.
static int by_address(const void *left, const void *right) {
    const image_part *a = left, *b = right;
    return a->address != b->address ? (a->address < b->address ? -1 : 1) : strcmp(a->name, b->name);
}

static void add_part(image *opened, GArray *parts, image_part part, const char *scope) {
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s %s", scope, part.name);
    // Namesakes are told apart by their order.
    guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(opened->by_key, key->str));
    g_hash_table_insert(opened->by_key, g_string_chunk_insert(opened->keys, key->str),
                        GUINT_TO_POINTER(earlier + 1));
    g_string_append_printf(key, " %u", earlier);
    part.key = g_string_chunk_insert(opened->keys, key->str);
    g_array_append_val(parts, part);
}

static void add_section(image *opened, const GElf_Shdr *header, const Elf_Data *data,
                        const char *name) {
    bool is_code = header->sh_flags & SHF_EXECINSTR;
    bool follows_layout = g_str_has_prefix(name, ".eh_frame") || g_str_has_prefix(name, ".got") ||
                          strcmp(name, ".sframe") == 0;
    GElf_Word type = header->sh_type;
    bool is_contents = type == SHT_PROGBITS || type == SHT_NOBITS || type == SHT_STRTAB ||
                       type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY;
    opened->loads_from_beside_it |=
        type == SHT_STRTAB && data->d_buf && memmem(data->d_buf, data->d_size, "ORIGIN", 6);
    // Threads' zeroed variables take no room at their address.
    bool is_unmapped = type == SHT_NOBITS && header->sh_flags & SHF_TLS;
    add_part(opened, opened->sections,
             (image_part){name, NULL, is_unmapped ? UINT64_MAX : header->sh_addr, data->d_size,
                          data->d_buf, is_code, true, is_contents && !is_code && !follows_layout},
             "section");
}

static void add_symbols(image *opened, const GElf_Shdr *header, Elf_Data *table) {
    const char *source = "";
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(opened->elf, header->sh_link, entry.st_name) ?: "";
        int type = GELF_ST_TYPE(entry.st_info);
        source = type == STT_FILE ? name : source;
        const image_part *section = covering(opened->sections, entry.st_value);
        if (!section || type == STT_TLS || entry.st_shndx == SHN_UNDEF)
            continue;
        uint64_t offset = entry.st_value - section->address;
        image_part part = {name,
                           NULL,
                           entry.st_value,
                           MIN(entry.st_size, section->size - offset),
                           section->bytes ? section->bytes + offset : NULL,
                           section->is_code};
        // The compiler's own start-up code gives no sizes, and is the same in every build.
        if (type == STT_FUNC && strcmp(source, "crtstuff.c") == 0 && part.size == 0)
            part = (image_part){name, NULL, entry.st_value, START_UP_FUNCTION_MAX};
        if (part.size > 0)
            add_part(opened, opened->symbols, part,
                     GELF_ST_BIND(entry.st_info) == STB_LOCAL ? source : "");
    }
}

static void add_relocations(image *opened, const GElf_Shdr *header, Elf_Data *table) {
    Elf_Scn *imports = elf_getscn(opened->elf, header->sh_link);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(table, i, &entry); i++) {
        g_array_append_val(opened->relocations, entry);
        GElf_Shdr names;
        GElf_Sym import;
        uint64_t type = GELF_R_TYPE(entry.r_info);
        if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT) &&
            gelf_getshdr(imports, &names) &&
            gelf_getsym(elf_getdata(imports, NULL), (int)GELF_R_SYM(entry.r_info), &import))
            add_part(opened, opened->symbols,
                     (image_part){elf_strptr(opened->elf, names.sh_link, import.st_name) ?: "",
                                  NULL, entry.r_offset, sizeof(uint64_t)},
                     "import");
    }
}

static void index_parts(image *opened, GArray *parts) {
    for (size_t i = 0; i < parts->len; i++) {
        image_part *part = &g_array_index(parts, image_part, i);
        g_hash_table_insert(opened->by_key, (gpointer)part->key, part);
    }
}

// The first pass reads the sections, and the second the tables that refer to them.
static void read_pass(image *opened, bool is_first) {
    size_t names = 0;
    elf_getshdrstrndx(opened->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(opened->elf, section));) {
        GElf_Shdr header;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data || !gelf_getshdr(section, &header))
            continue;
        if (is_first && header.sh_flags & SHF_ALLOC)
            add_section(opened, &header, data,
                        elf_strptr(opened->elf, names, header.sh_name) ?: "");
        else if (!is_first && header.sh_type == SHT_SYMTAB)
            add_symbols(opened, &header, data);
        else if (!is_first && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            add_relocations(opened, &header, data);
    }
    g_array_sort(is_first ? opened->sections : opened->symbols, by_address);
}

// Whether only zeros, traps and the bytes of no-ops lie between its functions.
static bool names_all_code(const image *opened) {
    static const char padding[] = "\xcc\x90\x66\x2e\x0f\x1f\x40\x44\x80\x84";
    bool has_code = false;
    for (size_t i = 0; i < opened->sections->len; i++) {
        const image_part *section = &g_array_index(opened->sections, image_part, i);
        if (!section->is_code || !section->bytes || g_str_has_prefix(section->name, ".plt") ||
            strcmp(section->name, ".init") == 0 || strcmp(section->name, ".fini") == 0)
            continue;
        has_code = true;
        for (uint64_t at = 0; at < section->size; at++) {
            const image_part *function = covering(opened->symbols, section->address + at);
            if (function)
                at = function->address + function->size - 1 - section->address;
            else if (!memchr(padding, section->bytes[at], sizeof padding))
                return false;
        }
    }
    return has_code;
}

image *image_open(const char *path) {
    image *opened = g_new(image, 1);
    *opened = (image){g_array_new(false, false, sizeof(image_part)),
                      g_array_new(false, false, sizeof(image_part)),
                      g_array_new(false, false, sizeof(GElf_Rela)),
                      .elf = elf_open(path),
                      g_hash_table_new(g_str_hash, g_str_equal),
                      g_string_chunk_new(1 << 16)};
    GElf_Ehdr header;
    const bool is_linked = gelf_getehdr(opened->elf, &header) && header.e_machine == EM_X86_64 &&
                           header.e_type != ET_REL;
    if (is_linked) {
        read_pass(opened, true);
        read_pass(opened, false);
    }
    if (!is_linked || !names_all_code(opened)) {
        image_close(opened);
        return NULL;
    }
    opened->is_at_fixed_address = header.e_type == ET_EXEC;
    g_hash_table_remove_all(opened->by_key); // it counted namesakes
    index_parts(opened, opened->sections);
    index_parts(opened, opened->symbols);
    return opened;
}

void image_close(image *opened) {
    if (!opened)
        return;
    g_array_unref(opened->symbols);
    g_array_unref(opened->sections);
    g_array_unref(opened->relocations);
    g_hash_table_unref(opened->by_key);
    g_string_chunk_free(opened->keys);
    elf_end(opened->elf);
    g_free(opened);
}

const image_part *image_part_named(const image *opened, const char *key) {
    return g_hash_table_lookup(opened->by_key, key);
}

const image_part *image_symbol_before(const image *opened, uint64_t address) {
    return last_from(opened->symbols, offsetof(image_part, address), address);
}

// A stub jumps through its slot, perhaps after a landing pad and a prefix.
static uint64_t slot_of_stub(const image_part *stubs, uint64_t address) {
    enum { BEFORE_MAX = 5, JUMP_BYTES = 6 };
    int32_t distance;
    for (size_t start = address - stubs->address, at = start;
         at <= start + BEFORE_MAX && at + JUMP_BYTES <= stubs->size; at++) {
        if (memcmp(stubs->bytes + at, "\xff\x25", 2) != 0)
            continue;
        memcpy(&distance, stubs->bytes + at + 2, sizeof distance);
        return stubs->address + at + JUMP_BYTES + (uint64_t)distance;
    }
    return address;
}

const image_part *image_part_at(const image *opened, uint64_t *address) {
    const image_part *section = covering(opened->sections, *address);
    if (section && section->bytes && g_str_has_prefix(section->name, ".plt"))
        *address = slot_of_stub(section, *address);
    return covering(opened->symbols, *address) ?: covering(opened->sections, *address);
}
