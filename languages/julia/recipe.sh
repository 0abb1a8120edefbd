# shellcheck shell=bash
# The manifest gives no --heap-size-hint: Julia sets 250 MB of it aside, so under a hint that fits a
# box it collects without pause, and a program with 80 MB of data runs out of time.
debian
conda /opt/julia julia=1.12.5
ln -s /opt/julia/bin/julia "$ROOT/usr/local/bin"
# Julia's package brings Git, Perl and build files along, for which a box has no use.
rm -rf "$ROOT"/opt/julia/{include,man,share/doc,libexec/git-core,lib/perl5,lib/*.a}
