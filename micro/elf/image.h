// A linked x86-64 program or library, as the named parts that the loader maps.
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

// A function, a variable, a slot for an import, or a whole section.
typedef struct {
    const char *name;
    const char *key; // the same part of another build has it too, and no other part of this one
    uint64_t address, size;
    const uint8_t *bytes; // NULL if the file does not hold them
    bool is_code, is_section;
    bool is_data; // a section whose contents come from the source, and not from the layout
} image_part;

typedef struct {
    GArray *symbols, *sections; // of image_part, by address
    GArray *relocations;        // of GElf_Rela: those that the loader applies
    bool is_at_fixed_address;
    bool loads_from_beside_it; // its search path for libraries has $ORIGIN

    Elf *elf;
    GHashTable *by_key;
    GStringChunk *keys;
} image;

// NULL if it is something else, or if some of its code has no symbol.
image *image_open(const char *path);
// It may be NULL.
void image_close(image *opened);

// Each gives NULL if there is none.
const image_part *image_part_named(const image *opened, const char *key);
// The last that starts at or before the address.
const image_part *image_symbol_before(const image *opened, uint64_t address);
// The symbol that covers the address, or else the section. A stub for an import gives its slot, and
// then the address is moved to that.
const image_part *image_part_at(const image *opened, uint64_t *address);
