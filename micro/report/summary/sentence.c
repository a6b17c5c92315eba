#include "report/summary/sentence.h"

// A control character, which printable text cannot hold.
enum { MARK = '\1' };

const char *named(const char *name) {
    return text_format("%c%s%c", MARK, text_printable(name), MARK);
}

const char *sentence_render(const char *sentence, text_writer *words, text_writer *name) {
    text_list parts = text_split(sentence, MARK), written = {0};
    for (size_t i = 0; i < parts.count; i++)
        text_list_add(&written, (i % 2 ? name : words)(parts.items[i]));
    return text_join(&written, "");
}

const char *sentence_plain(const char *sentence) {
    return text_replace(sentence, MARK, "");
}

const char *sentence_list(const text_list *items) {
    if (items->count < 2)
        return text_join(items, "");
    const char *rest = items->items[0];
    for (size_t i = 1; i < items->count; i++)
        rest = text_format("%s%s%s", rest, i + 1 < items->count ? ", " : " and ", items->items[i]);
    return rest;
}
