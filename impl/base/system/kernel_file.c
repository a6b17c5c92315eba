#include "base/system/kernel_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool kernel_file_find(const char *path, bool wanted(char *line, void *context), void *context) {
    char chunk[4096], line[KERNEL_LINE_SIZE];
    size_t length = 0;
    bool found = false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    for (ssize_t got; !found && (got = TEMP_FAILURE_RETRY(read(file, chunk, sizeof chunk))) > 0;) {
        for (ssize_t i = 0; i < got && !found; i++) {
            if (chunk[i] == '\n') {
                line[length] = '\0';
                length = 0;
                found = wanted(line, context);
            } else if (length < sizeof line - 1) {
                line[length++] = chunk[i];
            }
        }
    }
    close(file);
    line[length] = '\0';
    return found || (length > 0 && wanted(line, context));
}

typedef struct {
    const char *name;
    char *value;
} field_search;

static bool take_field(char *line, void *context) {
    const field_search *search = context;
    size_t length = strlen(search->name);
    if (strncmp(line, search->name, length) != 0)
        return false;
    const char *rest = line + length;
    if (length > 0) {
        rest += strspn(rest, " \t");
        // "model" must not match "model name : ...", nor "file" match "file_mapped 1".
        if (*rest != ':' && (rest == line + length || strchr(rest, ':')))
            return false;
        rest += strspn(rest, ": \t");
    }
    memcpy(search->value, rest, strlen(rest) + 1);
    return true;
}

void kernel_file_field(char value[KERNEL_LINE_SIZE], const char *path, const char *name) {
    value[0] = '\0';
    kernel_file_find(path, take_field, &(field_search){name, value});
}

size_t kernel_file_number(const char *path, const char *name, size_t otherwise) {
    char value[KERNEL_LINE_SIZE], *end;
    kernel_file_field(value, path, name);
    if (!isdigit((uint8_t)value[0]))
        return otherwise;
    size_t number = strtoull(value, &end, 10);
    return strcmp(end, " kB") == 0 ? number << 10 : number;
}
