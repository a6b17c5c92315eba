#!/bin/sh
# A manual in POD, for Perl's pod2man to typeset.
set -eu
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/generate.sh"

generate '
    print "=head1 NAME\n\nmanual - generated text\n"
    for (i = 0; i < 130 * scale; i++) {
        print "=head2 " words(3) "\n"
        for (j = skewed(5); j >= 0; j--) {
            printf "%s B<%s> ", words(5 + skewed(60)), word()
            printf "C<%s()> L</%s>.\n\n", word(), words(2)
        }
        print "    " words(8) "\n\n=over\n"
        for (j = skewed(6); j >= 0; j--)
            print "=item I<" word() ">\n\n" words(3 + skewed(30)) "\n"
        print "=back\n"
    }' >manual.pod
