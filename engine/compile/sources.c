#include "engine/compile/sources.h"

#include <iconv.h>
#include <string.h>

static bool starts_with(struct bytes text, const char *mark)
{
	return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

static int decode_utf16(struct arena *arena, struct job_file *file, struct error *err)
{
	size_t left = file->content.size, room = 2 * left;
	char *from = (char *)file->content.data, *start = arena_array(arena, room, 1), *to = start;
	if (!start)
		return fail_memory(err);
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return fail_errno(err, "convert from UTF-16");
	size_t status = iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	if (status == SIZE_MAX)
		return fail_invalid(
			err, "'%s' starts as UTF-16, but is not valid UTF-16; save it as UTF-8",
			file->name);
	file->content = (struct bytes){ start, (size_t)(to - start) };
	return 0;
}

static int crlf_to_lf(struct arena *arena, struct bytes *text, struct error *err)
{
	char *plain = arena_array(arena, text->size, 1);
	size_t size = 0;
	if (!plain)
		return fail_memory(err);
	for (size_t i = 0; i < text->size; i++) {
		if (text->data[i] == '\n' && i && text->data[i - 1] == '\r')
			size--;
		plain[size++] = text->data[i];
	}
	*text = (struct bytes){ plain, size };
	return 0;
}

/* A script with LF may hold a CR on purpose, so its first line decides. */
static bool is_saved_with_crlf(struct bytes text)
{
	const char *end = text.size ? memchr(text.data, '\n', text.size) : NULL;
	return end && end > text.data && end[-1] == '\r';
}

static int tidy(const struct language *language, struct arena *arena, struct job_file *file,
		struct error *err)
{
	struct bytes *text = &file->content;
	if (starts_with(*text, "\xef\xbb\xbf"))
		*text = (struct bytes){ text->data + 3, text->size - 3 };
	else if ((starts_with(*text, "\xff\xfe") || starts_with(*text, "\xfe\xff")) &&
		 decode_utf16(arena, file, err) < 0)
		return -1;
	return language->crlf_to_lf && is_saved_with_crlf(*text) ? crlf_to_lf(arena, text, err) : 0;
}

int sources_pack(const struct program *program, struct file_set *set, struct error *err)
{
	auto_arena struct arena arena = { 0 };
	struct job_files files = { arena_array(&arena, program->files.count, sizeof *files.items),
				   program->files.count };
	*set = FILE_SET_EMPTY;
	if (!files.items)
		return fail_memory(err);
	for (size_t i = 0; i < files.count; i++) {
		files.items[i] = program->files.items[i];
		/* With a command of its own, the first file may be a binary. */
		bool is_entry = !i && !program->commands[STAGE_RUN].count;
		if ((is_entry || language_is_source(program->language, files.items[i].name)) &&
		    tidy(program->language, &arena, &files.items[i], err) < 0)
			return -1;
	}
	return file_set_pack(files, set, err);
}
