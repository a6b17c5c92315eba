#!/bin/sh
# JSON for Python's json.tool to parse, sort and indent.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate 'orders(4000 * scale)' >orders.json
