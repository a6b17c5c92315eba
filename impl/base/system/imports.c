#include "base/system/imports.h"

#include <string.h>
#include <sys/mman.h>

#include "base/pages.h"

#ifdef __aarch64__
enum { ABSOLUTE = R_AARCH64_ABS64, ADDRESS = R_AARCH64_GLOB_DAT, CALL = R_AARCH64_JUMP_SLOT };
#else
enum { ABSOLUTE = R_X86_64_64, ADDRESS = R_X86_64_GLOB_DAT, CALL = R_X86_64_JUMP_SLOT };
#endif

static uintptr_t dynamic_entry(const struct link_map *object, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader has already added the object's base, unless the section is read-only.
static const void *dynamic_address(const struct link_map *object, Elf64_Sxword tag) {
    uintptr_t value = dynamic_entry(object, tag);
    return (const void *)(value && value < object->l_addr ? value + object->l_addr : value);
}

static bool rebind_table(const struct link_map *object, Elf64_Sxword table,
                         Elf64_Sxword table_bytes, import_binder *bind, const void *context) {
    const Elf64_Sym *symbols = dynamic_address(object, DT_SYMTAB);
    const char *names = dynamic_address(object, DT_STRTAB);
    const Elf64_Rela *relocations = dynamic_address(object, table);
    size_t count = dynamic_entry(object, table_bytes) / sizeof *relocations;
    for (size_t i = 0; relocations && symbols && names && i < count; i++) {
        size_t type = ELF64_R_TYPE(relocations[i].r_info);
        if (type != ABSOLUTE && type != ADDRESS && type != CALL)
            continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        char *target = bind(context, names + symbol->st_name, symbol->st_shndx != SHN_UNDEF);
        if (!target)
            continue;
        target += relocations[i].r_addend;
        uintptr_t slot = object->l_addr + relocations[i].r_offset, page = slot - slot % page_size();
        if (mprotect((void *)page, slot + sizeof target - page, PROT_READ | PROT_WRITE) != 0)
            return false;
        memcpy((void *)slot, &target, sizeof target);
    }
    return true;
}

bool imports_rebind(const struct link_map *object, import_binder *bind, const void *context) {
    return rebind_table(object, DT_RELA, DT_RELASZ, bind, context) &&
           rebind_table(object, DT_JMPREL, DT_PLTRELSZ, bind, context);
}

typedef struct {
    const redirection *first, *end;
} redirections;

static void *replacement_of(const void *context, const char *symbol, bool is_own) {
    const redirections *list = context;
    for (const redirection *one = list->first; one < list->end && !is_own; one++)
        if (strcmp(symbol, one->symbol) == 0)
            return one->replacement;
    return NULL;
}

void imports_redirect(const redirection *list, size_t count) {
    // The first object is this program.
    for (const struct link_map *object = _r_debug.r_map->l_next; object; object = object->l_next)
        imports_rebind(object, replacement_of, &(redirections){list, list + count});
}
