#include "cases/alloc/model/imports.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "base/pages.h"

#ifdef __x86_64__
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#else
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#endif

// The loader has already added the object's base to an address, unless the section is read-only.
static uintptr_t dynamic_value(const struct link_map *object, Elf64_Sxword tag, bool is_address) {
    for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val +
                   (is_address && entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0);
    return 0;
}

static void redirect_table(const struct link_map *object, Elf64_Sxword start_tag,
                           Elf64_Sxword bytes_tag, const redirection *wanted) {
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_value(object, start_tag, true);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(object, DT_SYMTAB, true);
    const char *names = (const char *)dynamic_value(object, DT_STRTAB, true);
    size_t count = table && symbols && names ? dynamic_value(object, bytes_tag, false) : 0;
    for (size_t i = 0; i < count / sizeof *table; i++) {
        uint64_t type = ELF64_R_TYPE(table[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if ((type != CALL_SLOT && type != ADDRESS_SLOT) || symbol->st_shndx != SHN_UNDEF ||
            strcmp(names + symbol->st_name, wanted->symbol) != 0)
            continue;
        uintptr_t slot = object->l_addr + table[i].r_offset;
        if (mprotect((void *)(slot - slot % page_size()), 1, PROT_READ | PROT_WRITE) == 0)
            *(void **)slot = wanted->replacement;
    }
}

void imports_redirect(const redirection *list, size_t count) {
    // The first object is this program.
    for (const struct link_map *object = _r_debug.r_map->l_next; object; object = object->l_next) {
        for (size_t i = 0; i < count; i++) {
            redirect_table(object, DT_JMPREL, DT_PLTRELSZ, &list[i]);
            redirect_table(object, DT_RELA, DT_RELASZ, &list[i]);
        }
    }
}
