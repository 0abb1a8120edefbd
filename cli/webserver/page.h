/* The web server's copy of web/ and of the page's libraries. It has no privileges, and the
 * originals may lie where it cannot look, so the copy is in the one folder that it must reach
 * anyway: beside the pool's socket. */
#pragma once

#include "cli/cli.h"

#define PAGE_FOLDER "ui"

/* Brings the copy up to date. Anybody may read it. */
[[nodiscard]] int webserver_copy_page(const struct cli *cli, struct error *err);
