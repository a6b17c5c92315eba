#include "report/html/markup.h"

#include <string.h>

const char *escaped(const char *text) {
    return arena_own(g_markup_escape_text(text_printable(text), -1), g_free);
}

static const char *as_code(const char *name) {
    return text_format("<code>%s</code>", escaped(name));
}

const char *escaped_sentence(const char *sentence) {
    return sentence_render(sentence, escaped, as_code);
}

void put_verdict(FILE *out, const char *word) {
    static const char *const signs[][2] = {{"faster", "▼"},  {"slower", "▲"}, {"same", "="},
                                           {"unsure", "?"},  {"fail", "✕"},   {"pass", "✓"},
                                           {"smaller", "▼"}, {"larger", "▲"}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strcmp(word, signs[i][0]) == 0) {
            fprintf(out, "<span class=\"verdict %s\">%s&nbsp;%s</span>", word, signs[i][1], word);
            return;
        }
    }
    fprintf(out, "<span class=verdict>%s</span>", escaped(word));
}

void put_preformatted(FILE *out, const char *label, const char *text) {
    if (!*text)
        return;
    text_list lines = text_split(text, '\n');
    fprintf(out, "<p class=label>%s</p><pre>", escaped(label));
    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "%s%s", i ? "\n" : "", escaped(lines.items[i]));
    fputs("</pre>\n", out);
}

static void put_items(FILE *out, const text_list *items, text_writer *write) {
    for (size_t i = 0; i < items->count; i++)
        fprintf(out, "%s<li>%s</li>%s\n", i == 0 ? "<ul>" : "", write(items->items[i]),
                i + 1 == items->count ? "</ul>" : "");
}

void put_list(FILE *out, const text_list *items) {
    put_items(out, items, escaped);
}

void put_sentences(FILE *out, const text_list *sentences) {
    put_items(out, sentences, escaped_sentence);
}

void put_table(FILE *out, const grid *table) {
    size_t columns = strlen(table->alignment);
    fputs("<div class=scroll tabindex=0><table>\n", out);
    for (size_t first = 0; first < table->cells.count; first += columns) {
        const char *tag = first == 0 ? "th" : "td";
        fputs("<tr>", out);
        for (size_t i = 0; i < columns; i++)
            fprintf(out, "<%s class=%c>%s</%s>", tag, table->alignment[i],
                    escaped(table->cells.items[first + i]), tag);
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}
