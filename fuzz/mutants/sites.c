#include "mutants/sites.h"

#include <clang-c/Index.h>
#include <string.h>

typedef struct {
    GArray *found;
    CXTranslationUnit unit;
    const char *folder;
    // Of the function in hand.
    CXFile file;
    const char *path, *text;
} search;

typedef struct {
    unsigned line, start, end; // `end` is 0 unless it is whole, and written in this file
} span;

static bool is_balanced(const char *text, unsigned start, unsigned end) {
    int depth = 0;
    for (unsigned at = start; at < end && depth >= 0; at++)
        depth += (text[at] == '(') - (text[at] == ')');
    return depth == 0;
}

static span span_of(const search *in, CXCursor node) {
    const CXSourceRange range = clang_getCursorExtent(node);
    CXFile first, last;
    span found;
    clang_getFileLocation(clang_getRangeStart(range), &first, &found.line, NULL, &found.start);
    clang_getFileLocation(clang_getRangeEnd(range), &last, NULL, NULL, &found.end);
    return clang_File_isEqual(first, in->file) && clang_File_isEqual(last, in->file) &&
                   found.start < found.end && is_balanced(in->text, found.start, found.end)
               ? found
               : (span){0};
}

static void add(search *in, span whole, span cut, const char *replacement) {
    const site one = {
        in->path, g_intern_string(replacement), whole.line, whole.start, whole.end, cut.start,
        cut.end,  *replacement == '\0'};
    if (whole.end > 0)
        g_array_append_val(in->found, one);
}

static enum CXChildVisitResult collect(CXCursor child, CXCursor parent, CXClientData list) {
    (void)parent;
    g_array_append_val(list, child);
    return CXChildVisit_Continue;
}

static GArray *children_of(CXCursor node) {
    GArray *list = g_array_new(false, false, sizeof node);
    clang_visitChildren(node, collect, list);
    return list;
}

// It may have to stay one, as an array's size must.
static bool is_constant(CXCursor node) {
    CXEvalResult value = clang_Cursor_Evaluate(node);
    if (value)
        clang_EvalResult_dispose(value);
    return value != NULL;
}

static bool is_pointer(CXCursor node) {
    const enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(node)).kind;
    return kind == CXType_Pointer || kind == CXType_ConstantArray || kind == CXType_IncompleteArray;
}

static void add_larger_number(search *in, span whole, span operand) {
    const char *digits = in->text + operand.start;
    const int length = (int)(operand.end - operand.start);
    g_autofree char *larger = g_strdup_printf("(%.*s + 1)", length, digits);
    if (strspn(digits, "0123456789") >= (size_t)length)
        add(in, whole, operand, larger);
}

static void add_operator(search *in, CXCursor node) {
    static const char *const swaps[][2] = {
        {"<", "<="},  {"<=", "<"},  {">", ">="},  {">=", ">"},  {"==", "!="}, {"!=", "=="},
        {"+", "-"},   {"-", "+"},   {"*", "/"},   {"/", "*"},   {"%", "/"},   {"<<", ">>"},
        {">>", "<<"}, {"&", "|"},   {"|", "&"},   {"^", "|"},   {"&&", "||"}, {"||", "&&"},
        {"+=", "-="}, {"-=", "+="}, {"|=", "&="}, {"&=", "|="}, {"^=", "|="}, {"*=", "+="}};
    g_autoptr(GArray) sides = children_of(node);
    const CXCursor second = g_array_index(sides, CXCursor, 1);
    const span whole = span_of(in, node), left = span_of(in, g_array_index(sides, CXCursor, 0)),
               right = span_of(in, second);
    if (left.end == 0 || right.start <= left.end || is_constant(node))
        return;
    g_autofree char *between = g_strstrip(g_strndup(in->text + left.end, right.start - left.end));
    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++) {
        if (strcmp(between, swaps[i][0]) != 0 || (strchr("+-", *between) && is_pointer(second)))
            continue;
        g_autofree char *spaced = g_strdup_printf(" %s ", swaps[i][1]);
        add(in, whole, (span){0, left.end, right.start}, spaced);
        add_larger_number(in, whole, left);
        add_larger_number(in, whole, right);
    }
}

static bool does_something(CXCursor node) {
    const enum CXCursorKind kind = clang_getCursorKind(node);
    return kind == CXCursor_CallExpr || kind == CXCursor_BinaryOperator ||
           kind == CXCursor_CompoundAssignOperator || kind == CXCursor_UnaryOperator;
}

// Assertions, the wording of errors and hints to the processor change no result.
static bool is_left_alone(const search *in, CXCursor node) {
    static const char *const starts[] = {"CHECK(", "ASSERT(", "FAIL(", "reason_set(",
                                         "__builtin_prefetch("};
    CXFile file;
    unsigned at;
    clang_getExpansionLocation(clang_getRangeStart(clang_getCursorExtent(node)), &file, NULL, NULL,
                               &at);
    for (size_t i = 0; i < G_N_ELEMENTS(starts) && clang_File_isEqual(file, in->file); i++)
        if (strncmp(in->text + at, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static enum CXChildVisitResult visit_code(CXCursor node, CXCursor parent, CXClientData opaque) {
    search *in = opaque;
    const enum CXCursorKind kind = clang_getCursorKind(node);
    if (kind == CXCursor_GCCAsmStmt || is_left_alone(in, node))
        return CXChildVisit_Continue;
    if (kind == CXCursor_BinaryOperator || kind == CXCursor_CompoundAssignOperator)
        add_operator(in, node);
    const span whole = span_of(in, node);
    // A statement inside a macro seems to be the whole macro, as its parent does.
    if (!does_something(node) || whole.end == 0 || in->text[whole.end] != ';' ||
        span_of(in, parent).start == whole.start)
        return CXChildVisit_Recurse;
    // A loop's other children are its start, its condition and its step.
    const enum CXCursorKind above = clang_getCursorKind(parent);
    if (above == CXCursor_CompoundStmt || above == CXCursor_IfStmt ||
        ((above == CXCursor_ForStmt || above == CXCursor_WhileStmt) &&
         span_of(in, parent).end == whole.end))
        add(in, whole, whole, "");
    return CXChildVisit_Recurse;
}

static enum CXChildVisitResult visit_function(CXCursor node, CXCursor parent, CXClientData opaque) {
    (void)parent;
    search *in = opaque;
    if (clang_getCursorKind(node) != CXCursor_FunctionDecl || !clang_isCursorDefinition(node))
        return CXChildVisit_Continue;
    clang_getExpansionLocation(clang_getCursorLocation(node), &in->file, NULL, NULL, NULL);
    CXString name = clang_getFileName(in->file);
    in->path = g_intern_string(clang_getCString(name));
    clang_disposeString(name);
    in->text = clang_getFileContents(in->unit, in->file, NULL);
    if (g_str_has_prefix(in->path, in->folder))
        clang_visitChildren(node, visit_code, in);
    return CXChildVisit_Continue;
}

void sites_find(GArray *found, const char *path, const char *folder, const char *const *flags,
                int flag_count) {
    CXIndex index = clang_createIndex(false, true);
    search in = {found, clang_parseTranslationUnit(index, path, flags, flag_count, NULL, 0, 0),
                 folder};
    if (!in.unit || clang_getNumDiagnostics(in.unit) > 0)
        g_error("cannot parse %s", path);
    clang_visitChildren(clang_getTranslationUnitCursor(in.unit), visit_function, &in);
    clang_disposeTranslationUnit(in.unit);
    clang_disposeIndex(index);
}
