#!/usr/bin/perl
# unbundle BUNDLE FOLDER: writes the files of a bundle. Each starts with "== NAME [exec] [crlf]".
use strict;
use warnings;

sub refuse { print STDERR "unbundle: @_\n"; exit 2 }

my ($bundle, $folder) = @ARGV;
open my $in, '<', $bundle or refuse "cannot read $bundle";
my ($out, $ending, $count) = (undef, "\n", 0);

while (my $line = <$in>) {
    chomp $line;
    if ($line =~ /^== /) {
        my (undef, $name, @flags) = split / +/, $line;
        $name //= '';
        refuse "line $.: bad name '$name'" if $name !~ /^\w[\w.-]*$/a;
        my %has = map { $_ => 1 } @flags;
        warn "unbundle: line $.: unknown flag '$_'\n" for grep { !/^(exec|crlf)$/ } @flags;
        open $out, '>', "$folder/$name" or refuse "cannot write $name";
        chmod 0755, "$folder/$name" if $has{exec};
        $ending = $has{crlf} ? "\r\n" : "\n";
        $count++;
    } elsif ($out) {
        print $out $line, $ending;
    } else {
        warn "unbundle: line $.: text before the first file\n";
    }
}
print "files written: $count\n";
