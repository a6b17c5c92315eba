#!/bin/sh
# Job-shop scheduling problems in SMT-LIB, each asked with several deadlines, for z3.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate '
    jobs = 6
    machines = 5
    for (problem = 0; problem < 12 * scale; problem++) {
        print "(push)\n(declare-const end Int)"
        for (j = 0; j < jobs; j++) {
            first = below(machines)
            free = 0
            for (step = 0; step < machines; step++) {
                m = (first + step) % machines
                task = "t" j "_" m
                ends[j, m] = "(+ " task " " 1 + below(20) ")"
                print "(declare-const " task " Int)\n(assert (>= " task " " free "))"
                free = ends[j, m]
                for (k = 0; k < j; k++)
                    print "(assert (or (>= " task " " ends[k, m] ") (>= t" k "_" m " " free ")))"
            }
            print "(assert (>= end " free "))"
        }
        for (deadline = 140; deadline >= 60; deadline -= 20)
            print "(assert (<= end " deadline "))\n(check-sat)"
        print "(pop)"
    }' >schedules.smt2
