/* Judge0 CE 1.13.1's API, on stored jobs. submit.c stores a request, stored.c runs it, and fetch.c
 * shows what became of it. */
#pragma once

#include "fcgi/http/routes.h"

extern const struct dialect judge0_dialect;
extern const struct stored_dialect judge0_stored_dialect, judge0_extra_stored_dialect;

int judge0_submit(struct http *http, struct error *err);
int judge0_submit_batch(struct http *http, struct error *err);
int judge0_show(struct http *http, struct error *err);
int judge0_show_batch(struct http *http, struct error *err);
int judge0_list(struct http *http, struct error *err);
int judge0_delete(struct http *http, struct error *err);
int judge0_statistics(struct http *http, struct error *err);
int judge0_workers(struct http *http, struct error *err);

int judge0_languages(struct http *http, struct error *err);
int judge0_all_languages(struct http *http, struct error *err);
int judge0_language(struct http *http, struct error *err);

int judge0_statuses(struct http *http, struct error *err);
int judge0_about(struct http *http, struct error *err);
int judge0_config_info(struct http *http, struct error *err);
int judge0_system_info(struct http *http, struct error *err);
int judge0_version(struct http *http, struct error *err);
int judge0_license(struct http *http, struct error *err);
int judge0_isolate(struct http *http, struct error *err);
int judge0_authenticate(struct http *http, struct error *err);
int judge0_authorize(struct http *http, struct error *err);
