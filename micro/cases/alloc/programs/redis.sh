#!/bin/sh
# Commands in Redis's protocol: a cache of strings, with hashes, queues, sets and rankings.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate '
    keys = 10000 * scale
    for (i = 0; i < 6 * keys; i++) {
        kind = below(20)
        key = skewed(keys)
        if (kind < 6) command = "SET,page:" key "," words(1 + skewed(skewed(200) + 1))
        else if (kind < 11) command = "GET,page:" key
        else if (kind < 12) command = "DEL,page:" key
        else if (kind < 14) command = "HSET,user:" key % 2000 "," word() "," words(2)
        else if (kind < 16) command = "LPUSH,queue:" key % 50 "," words(6)
        else if (kind < 17) command = "RPOP,queue:" key % 50
        else if (kind < 18) command = "SADD,tags:" key % 500 "," word()
        else command = "ZINCRBY,ranking:" key % 10 ",1," word()
        count = split(command, parts, ",")
        printf "*%d\r\n", count
        for (j = 1; j <= count; j++)
            printf "$%d\r\n%s\r\n", length(parts[j]), parts[j]
    }' >commands
cp "${0%/*}/serve-redis.sh" .
