#include "elf/file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

Elf *elf_open(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    elf_cntl(elf, ELF_C_FDREAD);
    close(file);
    return elf;
}

static Elf_Data *section_named(Elf *elf, const char *name, GElf_Shdr *header) {
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0)
            return elf_getdata(section, NULL);
    return NULL;
}

// gcc writes "GNU C17 12.2.0 -O2 -g", and the others only their names.
static const char *flags_of_first_unit(Elf *elf) {
    Dwarf *debug = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit;
    Dwarf_Die top;
    Dwarf_Attribute producer;
    const char *said = debug && dwarf_get_units(debug, NULL, &unit, NULL, NULL, &top, NULL) == 0
                           ? dwarf_formstring(dwarf_attr(&top, DW_AT_producer, &producer))
                           : NULL;
    const char *flags = said && strstr(said, " -") ? text_format("%s", strstr(said, " -")) : "";
    dwarf_end(debug);
    return flags;
}

// Every object leaves its compiler's name there, so the C library's start-up code adds gcc's to
// anything.
const char *elf_compiler(const char *path) {
    Elf *elf = elf_open(path);
    const Elf_Data *comments = section_named(elf, ".comment", &(GElf_Shdr){0});
    text_list gcc = {0}, others = {0};
    for (size_t at = 0; comments && comments->d_buf && at < comments->d_size;) {
        const char *start = (const char *)comments->d_buf + at;
        const char *line = text_format("%.*s", (int)strnlen(start, comments->d_size - at), start);
        const char *version = strstr(line, " version ");
        at += strlen(line) + 1;
        if (g_str_has_prefix(line, "GCC: ") && strstr(line, ") "))
            text_list_add_new(&gcc, text_format("gcc%s", strstr(line, ") ") + 1));
        else if (version)
            text_list_add_new(&others, text_format("%.*s%s", (int)(version - line), line,
                                                   version + strlen(" version")));
    }
    const text_list *names = others.count ? &others : &gcc;
    const char *compiler = names->count ? text_format("%s%s", text_join(names, ", "),
                                                      others.count ? "" : flags_of_first_unit(elf))
                                        : NULL;
    elf_end(elf);
    return compiler;
}

bool elf_aligns_code(const char *path) {
    enum { CACHE_LINE = 64 };
    Elf *elf = elf_open(path);
    GElf_Shdr header;
    bool aligns = section_named(elf, ".text", &header) && header.sh_addralign >= CACHE_LINE;
    elf_end(elf);
    return aligns;
}

bool elf_exports(const char *path, const char *symbol) {
    Elf *elf = elf_open(path);
    GElf_Shdr header;
    Elf_Data *symbols = section_named(elf, ".dynsym", &header);
    GElf_Sym entry;
    bool found = false;
    for (int i = 0; symbols && !found && gelf_getsym(symbols, i, &entry); i++)
        found = entry.st_shndx != SHN_UNDEF &&
                g_strcmp0(elf_strptr(elf, header.sh_link, entry.st_name), symbol) == 0;
    elf_end(elf);
    return found;
}

bool elf_is_object(const char *path) {
    Elf *elf = elf_open(path);
    GElf_Ehdr header;
    bool is_object = gelf_getehdr(elf, &header) && header.e_type == ET_REL;
    elf_end(elf);
    return is_object;
}

bool elf_function_sections(text_list *names, const char *path) {
    Elf *elf = elf_open(path);
    size_t strings = 0, apart = 0, together = 0;
    GElf_Shdr header;
    *names = (text_list){0};
    elf_getshdrstrndx(elf, &strings);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_strptr(elf, strings, header.sh_name);
        // A linker script cannot quote a quotation mark. Code that runs once is kept together.
        bool is_own = name && g_str_has_prefix(name, ".text.") && !strchr(name, '"') &&
                      strcmp(name, ".text.startup") != 0 && strcmp(name, ".text.unlikely") != 0;
        *(is_own ? &apart : &together) += header.sh_size;
        if (is_own)
            text_list_add(names, text_format("%s", name));
    }
    elf_end(elf);
    return apart > together;
}
