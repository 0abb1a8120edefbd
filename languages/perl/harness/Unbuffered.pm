# Loaded for sessions and streaming: Perl buffers a pipe itself, out of reach of C's settings.
package Unbuffered;
$| = 1;
1;
