#include "study/bisect/search.h"

#include "study/bisect/inquiry.h"

void bisect_search(json_t *section, const history *commits, const char *good, const char *bad,
                   double margin) {
    inquiry asked = {commits, section, .checks = text_table()};
    json_member(section, "findings", json_array);
    text_list path = commits->path(commits->context, good, bad);
    asked.seeks_fault = inquiry_check(&asked, bad) == COMMIT_WRONG;
    const char *outcome = inquiry_stopped(&asked) ? NULL
                          : asked.seeks_fault     ? find_fault(&asked, path)
                                                  : find_slowdowns(&asked, path, margin);
    set_text(section, "outcome", inquiry_stopped(&asked) ? "stopped" : outcome);
}

json_t *bisect_guilty(const json_t *section) {
    json_t *guilty = json_array();
    FOR_EACH (finding, section, "findings")
        if (!json_object_get(finding, "doubt"))
            json_array_append(guilty, json_object_get(finding, "commit"));
    return guilty;
}
