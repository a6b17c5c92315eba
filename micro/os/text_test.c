#include "os/text.h"

#include "base/testing.h"

Test(text, only_what_could_harm_is_escaped) {
    cr_assert_str_eq(text_printable("é\033[2J\n\xc2\x9b\xff"), "é\\x1b[2J\\x0a\\xc2\\x9b\\xff");
    cr_assert_str_eq(text_printable("a\xe2\x80\xa8"), "a\\xe2\\x80\\xa8");
    cr_assert_str_eq(text_as_utf8("a\n\0\xed\xa0\x80\xc0\xaf\xe2\x82", 10),
                     "a\n\\x00\\xed\\xa0\\x80\\xc0\\xaf\\xe2\\x82");
}

Test(text, shell_words_are_quoted_when_they_must_be) {
    cr_assert_str_eq(text_shell_word("./a.so:X=1"), "./a.so:X=1");
    cr_assert_str_eq(text_shell_word("it's $x"), "'it'\\''s $x'");
    cr_assert_str_eq(text_shell_word(""), "''");
}

Test(text, suggestions_are_the_nearest_or_all) {
    text_list valid = text_split("vec inline1 inline2 vec", ' ');
    cr_assert_str_eq(text_suggest("inline3", &valid), "did you mean inline1 or inline2?");
    cr_assert_str_eq(text_suggest("Vec", &valid), "did you mean vec?");
    cr_assert_str_eq(text_suggest("zzzzzz", &valid), "choose from vec, inline1, inline2");
}
