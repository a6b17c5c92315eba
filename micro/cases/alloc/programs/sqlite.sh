#!/bin/sh
# SQL that fills a database, indexes it, changes it and queries it.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate '
    customers = 1000 * scale
    print "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city INTEGER);"
    print "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER, note TEXT);"
    print "CREATE INDEX by_customer ON orders(customer);\nBEGIN;"
    for (i = 0; i < customers; i++) {
        printf "INSERT INTO customers VALUES(%d, \047%s\047, ", i, words(2)
        printf "%d);\n", skewed(200)
    }
    for (i = 0; i < 10 * customers; i++) {
        printf "INSERT INTO orders VALUES(%d, %d, ", i, skewed(customers)
        printf "%d, ", skewed(20000)
        printf "\047%s\047);\n", words(1 + skewed(30))
    }
    print "COMMIT;\nCREATE INDEX by_note ON orders(note);"
    for (i = 0; i < customers; i++) {
        printf "UPDATE orders SET note = note || \047 paid\047 WHERE id = %d;\n", below(10 * customers)
        printf "SELECT name, count(*), sum(cents) FROM customers c JOIN orders ON customer = c.id"
        printf " WHERE c.id = %d;\n", below(customers)
    }
    print "DELETE FROM orders WHERE cents % 5 = 0;"
    print "SELECT city, count(DISTINCT customer), sum(cents), max(upper(note)) FROM customers c"
    print "    JOIN orders ON customer = c.id GROUP BY city ORDER BY city;"' >shop.sql
