# shellcheck shell=sh
# generate STATEMENTS: runs them in awk, with `scale` and these functions. Each awk has a rand() of its
# own, so Lehmer's generator stands in, and a seed gives the same inputs everywhere.
generate() {
    awk -v scale="$SCALE" -v state="$((SEED % 2147483646 + 1))" '
        function below(limit) {
            state = state * 48271 % 2147483647
            return state % limit
        }
        # Low numbers are the most common, as with words, keys and lengths in real data.
        function skewed(limit) {
            return below(below(limit) + 1)
        }
        function word() {
            return vocabulary[below(below(4000) + 1)]
        }
        function words(count,    text) {
            for (text = word(); --count > 0;)
                text = text " " word()
            return text
        }
        # A JSON array of the orders of a shop.
        function orders(count,    i, j) {
            for (i = 0; i < count; i++) {
                printf "%s{\"id\":%d,\"customer\":{\"name\":\"%s\",", i ? "," : "[", i, words(2)
                printf "\"city\":\"city%d\"},\"note\":\"%s\",\"items\":[", skewed(200), words(1 + skewed(30))
                for (j = skewed(8); j >= 0; j--) {
                    printf "{\"product\":\"%s\",", word()
                    printf "\"count\":%d,", 1 + skewed(9)
                    printf "\"cents\":%d}%s", 50 + skewed(20000), j ? "," : ""
                }
                print "]}"
            }
            print "]"
        }
        BEGIN {
            for (i = 0; i < 4000; i++)
                for (j = i + 12; j > 0; j = int(j / 12))
                    vocabulary[i] = vocabulary[i] substr("kalomiterunasovedigupras", j % 12 * 2 + 1, 2)
        }
        BEGIN {'"$1"'}'
}
