# Loaded for sessions and streaming: Ruby buffers a pipe itself, out of reach of C's settings.
$stdout.sync = true
