#!/bin/sh
# Text for index.lua.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate 'for (i = 0; i < 6000 * scale; i++) print words(2 + skewed(30))' >text
cp "${0%/*}/index.lua" .
