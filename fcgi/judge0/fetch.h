/* Replies that show stored submissions. */
#pragma once

#include "fcgi/http/http.h"
#include "fcgi/judge0/view.h"

/* Reads the parameters, and among them `fields` and `base64_encoded`. */
[[nodiscard]] int judge0_begin_view(struct http *http, struct judge0_view *view, struct error *err);
[[nodiscard]] int judge0_reply_submission(struct http *http, int status, struct judge0_view view,
					  const struct stored_job *job, struct error *err);
[[nodiscard]] int judge0_check_batch_size(const struct http *http, size_t count, struct error *err);
