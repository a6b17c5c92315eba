#!/bin/sh
# JSON for jq, and a filter that sums the sales of each city.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate 'orders(2500 * scale)' >orders.json
cat >sales.jq <<'END'
group_by(.customer.city)[] | {
    city: .[0].customer.city,
    cents: [.[].items[] | .count * .cents] | add,
    products: [.[].items[].product] | unique,
    words: [.[].note | split(" ")[]] | unique | length
}
END
