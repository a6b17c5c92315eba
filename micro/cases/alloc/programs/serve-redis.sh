#!/bin/sh
# Becomes a Redis server under $SERVER_PRELOAD, so that its ending is the run's and it dies with assay.
# A client sends it the file `commands`, prints a digest of its data, and stops it.
set -eu
rm -f socket
(
    # On SIGTERM the server would exit with 0.
    trap '[ $? = 0 ] || { echo "its client failed" >&2 && kill -USR2 $$; }' EXIT
    until [ -S socket ] && redis-cli -s socket ping >/dev/null 2>&1; do
        kill -0 $$
        sleep 0.001
    done
    redis-cli -s socket --pipe <commands
    redis-cli -e -s socket debug digest
    redis-cli -s socket shutdown nosave
) &
LD_PRELOAD=$SERVER_PRELOAD exec redis-server --port 0 --unixsocket socket --save '' \
    --enable-debug-command yes --loglevel warning --crash-log-enabled no >&2
