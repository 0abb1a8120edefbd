#include "fcgi/native/events.h"

#include "fcgi/native/output_tail.h"
#include "fcgi/native/reply.h"
#include "lib/units.h"
#include "lib/utf8.h"

/* Even with every byte escaped, a line stays within the 64 KiB that many clients allow. */
#define EVENT_TEXT_BYTES (8 * KIB)

static void unlock_and_notify(struct events *events)
{
	pthread_mutex_unlock(&events->lock);
	event_stream_notify(&events->stream);
}

static void on_started(void *context, enum stage_kind kind)
{
	struct events *events = context;
	pthread_mutex_lock(&events->lock);
	events->stages[kind].started = true;
	unlock_and_notify(events);
}

static size_t whole_size(const struct events *events, struct bytes text)
{
	return events->request->output_encoding == ENCODING_UTF8 ? utf8_whole_size(text)
								 : text.size;
}

static void on_output(void *context, enum stage_kind kind, enum stream stream, struct bytes data)
{
	struct events *events = context;
	struct event_feed *feed = &events->stages[kind];
	int64_t room = events->request->job.output.keep_bytes - feed->sizes[stream];
	feed->sizes[stream] += (int64_t)data.size;
	if (events->request->keep_tail && kind == STAGE_RUN)
		output_tail_add(&events->tails[stream], data);
	if (room < 0)
		return;
	pthread_mutex_lock(&events->lock);
	struct buffer *unsent = &feed->unsent[stream];
	buffer_append(unsent, data.data, (size_t)least((int64_t)data.size, room));
	if ((int64_t)data.size > room)
		buffer_truncate(unsent, whole_size(events, buffer_bytes(unsent)));
	unlock_and_notify(events);
}

static void on_test(void *context, size_t index, const struct test_result *result)
{
	struct events *events = context;
	pthread_mutex_lock(&events->lock);
	events->tests[index] = result;
	events->test_count = index + 1;
	unlock_and_notify(events);
}

static const char *const stream_names[] = { "stdout", "stderr" };

static void send_text(const struct events *events, enum stream stream, struct bytes text)
{
	while (text.size) {
		struct bytes piece = { text.data, EVENT_TEXT_BYTES };
		piece.size = text.size > piece.size ? whole_size(events, piece) : text.size;
		json_object *data = json_object_new_object();
		json_lend_bytes(data, "text", piece, events->request->output_encoding);
		event_stream_send(&events->stream, stream_names[stream], data);
		text = (struct bytes){ text.data + piece.size, text.size - piece.size };
	}
}

/* All that the writer has to send, taken at one moment. */
struct news {
	struct event_feed stages[STAGE_KIND_COUNT];
	size_t test_count;
};

/* Until its stage is over, the start of a character stays behind for the rest. */
static void take_text(const struct events *events, struct buffer *unsent, bool stage_over,
		      struct buffer *taken)
{
	size_t size = stage_over ? unsent->size : whole_size(events, buffer_bytes(unsent));
	*taken = *unsent;
	*unsent = (struct buffer){ 0 };
	buffer_append(unsent, buffer_text(taken) + size, taken->size - size);
	buffer_truncate(taken, size);
}

static struct news take_news(struct events *events, bool job_over)
{
	pthread_mutex_lock(&events->lock);
	struct news news = { .test_count = events->test_count };
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++) {
		bool over =
			job_over || (kind == STAGE_COMPILE && events->stages[STAGE_RUN].started);
		news.stages[kind].started = events->stages[kind].started;
		events->stages[kind].started = false;
		for (int stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++)
			take_text(events, &events->stages[kind].unsent[stream], over,
				  &news.stages[kind].unsent[stream]);
	}
	pthread_mutex_unlock(&events->lock);
	return news;
}

static void send_stage(const struct events *events, enum stage_kind kind, struct event_feed *feed)
{
	if (feed->started) {
		json_object *data = json_object_new_object();
		json_add_text(data, "stage", stage_names[kind]);
		event_stream_send(&events->stream, "stage", data);
	}
	for (int stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++) {
		if (feed->unsent[stream].failed)
			http_abort(events->stream.http);
		send_text(events, stream, buffer_bytes(&feed->unsent[stream]));
		buffer_free(&feed->unsent[stream]);
	}
}

static void send_news(void *context, bool job_over)
{
	struct events *events = context;
	struct news news = take_news(events, job_over);
	for (int kind = 0; kind < STAGE_KIND_COUNT; kind++)
		send_stage(events, kind, &news.stages[kind]);
	while (events->sent_tests < news.test_count) {
		size_t index = events->sent_tests++;
		json_object *data = native_test_reply(events->request, index, events->tests[index]);
		json_add_int(data, "index", (int64_t)index);
		event_stream_send(&events->stream, "test", data);
	}
}

int events_open(struct events *events, struct http *http, const struct native_request *request,
		struct error *err)
{
	*events = (struct events){
		.request = request,
		.observer = { .stages = { .context = events,
					  .started = on_started,
					  .output = on_output },
			      .test_finished = on_test },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.tests = arena_array(&http->arena, request->job.judging.count, sizeof(void *)),
	};
	if (!events->tests)
		return fail_memory(err);
	http->caller.streams_output = true;
	return event_stream_start(&events->stream, http, send_news, events, err);
}

static void send_tail(const struct events *events, enum stream stream, const struct output *output)
{
	int64_t skipped;
	struct bytes text = output_tail_after(&events->tails[stream], output,
					      events->request->output_encoding, &skipped);
	if (skipped) {
		json_object *data = json_object_new_object();
		json_add_text(data, "stream", stream_names[stream]);
		json_add_int(data, "bytes", skipped);
		event_stream_send(&events->stream, "gap", data);
	}
	send_text(events, stream, text);
}

void events_close(struct events *events, const struct stage_result *run, json_object *result,
		  const struct error *err)
{
	event_stream_stop(&events->stream);
	pthread_mutex_destroy(&events->lock);
	for (int stream = STREAM_STDOUT; stream <= STREAM_STDERR; stream++) {
		if (result && events->request->keep_tail)
			send_tail(events, stream, &run->outputs[stream]);
		buffer_free(&events->tails[stream]);
	}
	if (result) {
		int64_t before_us = clock_us(CLOCK_THREAD_CPUTIME_ID);
		event_stream_send(&events->stream, "result", result);
		http_charge_cpu(events->stream.http, clock_us(CLOCK_THREAD_CPUTIME_ID) - before_us);
		return;
	}
	json_object *failure = json_object_new_object();
	json_add_text(failure, "error", "Execution failed");
	json_add_text(failure, "message", err->text);
	event_stream_send(&events->stream, "error", failure);
}
