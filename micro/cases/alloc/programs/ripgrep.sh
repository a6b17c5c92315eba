#!/bin/sh
# A tree of projects for ripgrep to search, each with a file of patterns to ignore.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

projects=$((120 * SCALE))
seq -f 'tree/project%.0f' "$projects" | xargs mkdir -p
generate '
    for (i = 1; i <= '"$projects"'; i++) {
        file = "tree/project" i "/.ignore"
        print "*.o\n*.sw[op]\n/build*/\n**/cache/**\n*~" >file
        for (j = 20 + skewed(80); j >= 0; j--)
            print word() "*.log" >file
        close(file)
        for (j = 0; j < 5; j++) {
            file = "tree/project" i "/" word() j (below(8) ? ".txt" : ".o")
            for (lines = skewed(400); lines >= 0; lines--)
                print words(1 + skewed(14)) >file
            close(file)
        }
    }'
echo 'ka[a-z]+mi' >patterns
