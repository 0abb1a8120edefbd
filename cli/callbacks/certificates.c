#include "cli/callbacks/certificates.h"

#include <curl/curl.h>
#include <sys/mman.h>

#include "lib/files.h"
#include "lib/scope.h"
#include "lib/units.h"

#define MOST_BYTES (4 * MIB)

int certificates_gather(const struct settings *settings, int *file, struct error *err)
{
	auto_buffer struct buffer text = { 0 };
	const char *own = settings->callback_ca_file;
	*file = -1;
	if (*own && file_read(AT_FDCWD, own, MOST_BYTES, &text, err) < 0)
		return fail_context(err, "callback_ca_file");
	if (*own && !strstr(buffer_text(&text), "-----BEGIN CERTIFICATE-----"))
		return fail_invalid(err, "callback_ca_file has no certificate in PEM form");
	if (*own)
		buffer_append_text(&text, "\n");
	/* A host without the system's file can still send over plain HTTP. */
	const char *system = curl_version_info(CURLVERSION_NOW)->cainfo;
	if (system && file_read(AT_FDCWD, system, MOST_BYTES, &text, err) < 0 &&
	    err->errnum != ENOENT)
		return -1;
	if (!text.size)
		return 0;
	auto_close int copy = text.failed ? -1 : memfd_create("certificates", MFD_CLOEXEC);
	if (copy < 0 || write_all(copy, text.data, text.size) < 0)
		return fail_errno(err, "copy the certificates");
	*file = take_fd(&copy);
	return 0;
}
