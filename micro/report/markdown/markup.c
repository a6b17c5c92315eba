#include "report/markdown/markup.h"

#include <string.h>

static const char *fence_for(const char *text, const char *fence) {
    while (strstr(text, fence))
        fence = text_format("%s`", fence);
    return fence;
}

// A code span is the one place where Markdown makes no link, mention or formula of the text.
const char *markdown_code(const char *text, bool in_table) {
    if (!*text)
        return "";
    const char *fence = fence_for(text, "`"),
               *gap = strchr("` ", text[0]) || strchr("` ", text[strlen(text) - 1]) ? " " : "";
    text = text_printable(text);
    return text_format("%1$s%2$s%3$s%2$s%1$s", fence, gap,
                       in_table ? text_replace(text, '|', "\\|") : text);
}

static const char *as_code(const char *text) {
    return markdown_code(text, false);
}

static const char *as_words(const char *text) {
    static GRegex *plain;
    if (!plain)
        plain = g_regex_new("^[(\\[]?([A-Za-z][A-Za-z0-9]*(['-][A-Za-z]+)*|--[a-z]+|->|"
                            "[-+x]?[0-9]+(\\.[0-9]+)?(e[-+][0-9]+)?%?)?[)\\]]?[.,;:]?\\z",
                            0, 0, NULL);
    text_list words = text_split(text_printable(text), ' ');
    for (char **word = words.items; *word; word++)
        if (!g_regex_match(plain, *word, 0, NULL))
            *word = (char *)as_code(*word);
    return text_join(&words, " ");
}

const char *markdown_sentence(const char *sentence) {
    return sentence_render(sentence, as_words, as_code);
}

void markdown_list(FILE *out, const text_list *sentences) {
    for (size_t i = 0; i < sentences->count; i++)
        fprintf(out, "- %s\n%s", markdown_sentence(sentences->items[i]),
                i + 1 == sentences->count ? "\n" : "");
}

void markdown_block(FILE *out, const char *text) {
    if (!*text)
        return;
    text_list lines = last_lines(text, SIZE_MAX);
    const char *fence = fence_for(text, "```");
    fprintf(out, "%s\n", fence);
    for (size_t i = 0; i < lines.count; i++)
        fprintf(out, "%s\n", text_printable(lines.items[i]));
    fprintf(out, "%s\n\n", fence);
}

void markdown_table(FILE *out, const grid *table, size_t names) {
    size_t columns = strlen(table->alignment);
    for (size_t first = 0; first < table->cells.count; first += columns) {
        for (size_t i = 0; i < columns; i++) {
            const char *cell = table->cells.items[first + i];
            fprintf(out, "| %s ",
                    text_replace(first > 0 && i == names ? as_code(cell) : markdown_sentence(cell),
                                 '|', "\\|"));
        }
        fputs("|\n", out);
        for (size_t i = 0; i < columns && first == 0; i++)
            fprintf(out, "|%s%s", table->alignment[i] == 'r' ? "--:" : "---",
                    i + 1 == columns ? "|\n" : "");
    }
    fputs(table->cells.count ? "\n" : "", out);
}
