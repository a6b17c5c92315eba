#include "elf/symbols.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "elf/search.h"

// The addresses of a symbol, a unit or a function. libdw has no index of these, and a profile asks
// about thousands.
typedef struct {
    Dwarf_Addr low, high;
    const char *symbol;
    Dwarf_Die entry;
} extent;

struct symbol_file {
    Dwfl *session;
    Dwfl_Module *module;
    Dwarf_Addr bias; // of the debug information
    // Sorted extents, each made when it is first needed. The last has them by unit.
    GArray *symbols, *units;
    GHashTable *functions;
};

// libdw's usual search ends at a debuginfod server, so it is only for a file that is there.
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found) {
    g_autofree char *folder = g_path_get_dirname(path ? path : name),
                    *beside = g_build_filename(folder, link, NULL);
    return (link && g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? dwfl_standard_find_debuginfo
                                                                : dwfl_build_id_find_debuginfo)(
        module, data, name, base, path, link, checksum, found);
}

symbol_file *symbols_open(const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    symbol_file *file = g_new0(symbol_file, 1);
    file->session = dwfl_begin(&callbacks);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
    dwfl_report_end(file->session, NULL, NULL);
    file->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return file;
}

void symbols_close(symbol_file *file) {
    dwfl_end(file->session);
    g_clear_pointer(&file->symbols, g_array_unref);
    g_clear_pointer(&file->units, g_array_unref);
    g_hash_table_unref(file->functions);
    g_free(file);
}

Dwfl_Module *symbols_module(const symbol_file *file) {
    return file->module;
}

// Of several names for one address the shortest comes last, and so is found.
static int by_address(const void *left, const void *right) {
    const extent *a = left, *b = right;
    if (a->low != b->low || !a->symbol)
        return (a->low > b->low) - (a->low < b->low);
    int longer = (int)strlen(b->symbol) - (int)strlen(a->symbol);
    return longer ? longer : strcmp(a->symbol, b->symbol);
}

static extent *extent_at(GArray *sorted, Dwarf_Addr address) {
    extent *found = last_from(sorted, offsetof(extent, low), address);
    return found && address < found->high ? found : NULL;
}

const char *symbols_at(symbol_file *file, Dwarf_Addr address) {
    if (!file->symbols) {
        file->symbols = g_array_new(false, false, sizeof(extent));
        for (int i = dwfl_module_getsymtab(file->module); i-- > 0;) {
            GElf_Sym symbol;
            GElf_Addr low;
            const char *name =
                dwfl_module_getsym_info(file->module, i, &symbol, &low, NULL, NULL, NULL);
            if (name && symbol.st_size > 0 && GELF_ST_TYPE(symbol.st_info) != STT_TLS)
                g_array_append_vals(file->symbols, &(extent){low, low + symbol.st_size, name}, 1);
        }
        g_array_sort(file->symbols, by_address);
    }
    const extent *found = extent_at(file->symbols, address);
    return found ? found->symbol : NULL;
}

// Code that the linker has discarded is at 0.
static void add_extents(GArray *list, Dwarf_Die *entry) {
    extent one = {.entry = *entry};
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &one.low, &one.high)) > 0;)
        if (one.low > 0 && one.low < one.high)
            g_array_append_val(list, one);
}

// They may be within namespaces, types and other functions.
static void add_functions(GArray *list, Dwarf_Die *scope) {
    Dwarf_Die entry;
    for (int end = dwarf_child(scope, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
        if (dwarf_tag(&entry) == DW_TAG_subprogram)
            add_extents(list, &entry);
        if (dwarf_tag(&entry) != DW_TAG_inlined_subroutine)
            add_functions(list, &entry);
    }
}

static GArray *units_of(symbol_file *file) {
    if (!file->units) {
        file->units = g_array_new(false, false, sizeof(extent));
        for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(file->module, unit, &file->bias));)
            add_extents(file->units, unit);
        g_array_sort(file->units, by_address);
    }
    return file->units;
}

static GArray *functions_of(symbol_file *file, Dwarf_Die *unit) {
    GArray *list = g_hash_table_lookup(file->functions, unit->addr);
    if (!list) {
        list = g_array_new(false, false, sizeof(extent));
        add_functions(list, unit);
        g_array_sort(list, by_address);
        g_hash_table_insert(file->functions, unit->addr, list);
    }
    return list;
}

// Adds the functions from `scope` inwards that hold the address, the innermost first.
static void add_chain(Dwarf_Die *chain, size_t *count, Dwarf_Die *scope, Dwarf_Addr address) {
    Dwarf_Die entry;
    int end = dwarf_child(scope, &entry);
    while (!end && dwarf_haspc(&entry, address) <= 0)
        end = dwarf_siblingof(&entry, &entry);
    if (!end)
        add_chain(chain, count, &entry, address);
    if (dwarf_tag(scope) != DW_TAG_lexical_block && *count < INLINED_MAX)
        chain[(*count)++] = *scope;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value);
    return value;
}

size_t symbols_frames(source_frame frames[INLINED_MAX], symbol_file *file, Dwarf_Addr address) {
    GArray *units = units_of(file);
    address -= file->bias;
    extent *unit = extent_at(units, address),
           *function = unit ? extent_at(functions_of(file, &unit->entry), address) : NULL;
    Dwarf_Line *place = function ? dwarf_getsrc_die(&unit->entry, address) : NULL;
    Dwarf_Files *sources;
    int line;
    if (!place || dwarf_lineno(place, &line) != 0 ||
        dwarf_getsrcfiles(&unit->entry, &sources, NULL) != 0)
        return 0;
    Dwarf_Die chain[INLINED_MAX];
    size_t depth = 0, count = 0;
    add_chain(chain, &depth, &function->entry, address);
    for (const char *source = dwarf_linesrc(place, NULL, NULL); count < depth && source; count++) {
        Dwarf_Die *entry = &chain[count];
        Dwarf_Attribute attribute;
        const char *name =
            dwarf_formstring(dwarf_attr_integrate(entry, DW_AT_linkage_name, &attribute));
        frames[count] = (source_frame){name ? name : dwarf_diename(entry), source, line,
                                       (int)number_of(entry, DW_AT_decl_line)};
        line = (int)number_of(entry, DW_AT_call_line);
        source = dwarf_filesrc(sources, number_of(entry, DW_AT_call_file), NULL, NULL);
    }
    return count;
}

static const char *demangled(const char *symbol, int options) {
    const char *plain = arena_own(cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | options), free);
    return plain ? plain : symbol;
}

const char *symbols_demangle(const char *symbol) {
    return symbol ? demangled(symbol, DMGL_PARAMS) : "?";
}

const char *symbols_stable_name(const char *symbol) {
    // Go's names and Rust's legacy ones have dots of their own. glibc calls itself through __GI_.
    static GRegex *extras;
    if (!extras)
        extras = g_regex_new("^__GI_|(@|(?<!\\.)\\.(isra|part|constprop|cold|llvm|lto_priv|"
                             "localalias|specialized|__uniq|[0-9]+)(\\.|$)).*",
                             G_REGEX_RAW, 0, NULL);
    if (!symbol)
        return "?";
    return demangled(arena_own(g_regex_replace_literal(extras, symbol, -1, 0, "", 0, NULL), g_free),
                     0);
}
