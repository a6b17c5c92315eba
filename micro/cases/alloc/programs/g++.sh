#!/bin/sh
# C++ with classes, templates, loops and branches, for g++ to optimise.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate '
    print "#include <new>\n#include <utility>"
    print "template <class T> class List {"
    print "    T *items = nullptr; unsigned count = 0, room = 0;"
    print "  public:"
    print "    ~List() { delete[] items; }"
    print "    T *begin() { return items; }"
    print "    T *end() { return items + count; }"
    print "    void add(T item) {"
    print "        if (count == room) {"
    print "            T *more = new T[room = 2 * room + 4];"
    print "            for (unsigned i = 0; i < count; i++) more[i] = std::move(items[i]);"
    print "            delete[] std::exchange(items, more);"
    print "        }"
    print "        items[count++] = std::move(item);"
    print "    }"
    print "};"
    for (i = 0; i < 8 * scale; i++) {
        fields = 3 + i % 4
        printf "struct Record%d {", i
        for (j = 0; j < fields; j++)
            printf " %s f%d;", below(2) ? "int" : "long", j
        printf " };\nlong total%d(const long *values, int count) {\n    List<Record%d> list;\n", i, i
        printf "    for (int i = 0; i < count; i++) {\n        Record%d record{};\n", i
        for (j = 0; j < fields; j++)
            printf "        record.f%d = values[i + %d] %% %d;\n", j, j, 3 + below(999)
        print "        list.add(record);\n    }\n    long sum = 0;\n    for (auto &record : list)"
        print "        switch (record.f0) {"
        for (j = 0; j < fields; j++)
            printf "        case %d: sum += record.f%d * (sum >> %d); break;\n", j, j, 1 + below(9)
        print "        }\n    return sum;\n}"
    }' >input.cc
