/* Requests that wait for their key's rate, for a ticket, or for room for their body. */
#include "tests/unit/check.h"

#include <fcntl.h>
#include <pthread.h>

#include "engine/queue/admission.h"
#include "lib/message.h"
#include "lib/units.h"

#define MINUTE_US (60 * US_PER_S)

struct waiter {
	struct admission *admission;
	pthread_t thread;
	int client, connection, status;
};

static void *await_turn(void *argument)
{
	struct waiter *waiter = argument;
	struct error err;
	waiter->status =
		admission_await_rate(waiter->admission, "key", 1, waiter->connection, &err);
	return NULL;
}

/* At one request a minute, how many turns a new one would have to wait. */
static int64_t turns(struct admission *admission)
{
	return (admission_count_request(admission, "key", 1) + MINUTE_US - 1) / MINUTE_US;
}

static struct admission *open_alone(const struct settings *settings)
{
	char path[] = "/tmp/squashbox-test-XXXXXX";
	struct error err;
	assert_non_null(mkdtemp(path));
	auto_close int dir = open(path, O_RDONLY | O_DIRECTORY);
	struct admission *admission = admission_open(dir, settings, GIB, &err);
	assert_non_null(admission);
	assert_int_equal(unlinkat(dir, "queue", 0) | rmdir(path), 0);
	return admission;
}

TEST(a_waiting_request_keeps_its_turn_until_it_leaves)
{
	struct settings settings = { 0 };
	struct admission *admission = open_alone(&settings);
	struct waiter waiters[3];
	struct error err;
	assert_int_equal(admission_await_rate(admission, "key", 1, -1, &err), 0);
	for (int i = 0; i < 3; i++) {
		struct waiter *waiter = &waiters[i];
		waiter->admission = admission;
		assert_int_equal(message_pair(&waiter->client, &waiter->connection), 0);
		assert_int_equal(pthread_create(&waiter->thread, NULL, await_turn, waiter), 0);
		for (int tries = 0; turns(admission) != i + 2 && tries < 10000; tries++)
			usleep(1000);
		assert_int_equal(turns(admission), i + 2);
	}
	for (int i = 0; i < 3; i++) {
		close(waiters[i].client);
		pthread_join(waiters[i].thread, NULL);
		close(waiters[i].connection);
		assert_int_equal(waiters[i].status, -1);
		assert_int_equal(turns(admission), 3 - i);
	}
	admission_close(admission);
}

TEST(requests_that_wait_for_a_stored_job_leave_it_a_ticket)
{
	static struct ticket *waiting[4096];
	struct settings settings = { 0 };
	struct admission *admission = open_alone(&settings);
	struct error err;
	size_t count = 0;
	while ((waiting[count] = ticket_open(admission, "key", 1, TICKET_NOT_QUEUED, &err)))
		count++;
	struct ticket *job = ticket_open_stored(admission, "key", 1, false, &err);
	assert_non_null(job);
	ticket_close(admission, job);
	while (count)
		ticket_close(admission, waiting[--count]);
	admission_close(admission);
}

TEST(a_key_that_is_over_its_share_of_bodies_can_give_some_back)
{
	struct settings settings = { .body_budget_mb = 10 };
	struct admission *admission = open_alone(&settings);
	struct ticket *tickets[6];
	struct error err;
	for (size_t i = 0; i < COUNT_OF(tickets); i++) {
		tickets[i] =
			ticket_open(admission, i ? "key" : "other", 1, TICKET_NOT_QUEUED, &err);
		assert_int_equal(ticket_reserve(admission, tickets[i], i ? MIB : 0, -1, &err), 0);
	}
	assert_int_equal(ticket_reserve(admission, tickets[0], 5 * MIB, -1, &err), 0);
	assert_int_equal(ticket_reserve(admission, tickets[1], 0, -1, &err), 0);
	assert_int_equal(ticket_reserve(admission, tickets[1], 1, -1, &err), -1);
	for (size_t i = 0; i < COUNT_OF(tickets); i++)
		ticket_close(admission, tickets[i]);
	admission_close(admission);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_waiting_request_keeps_its_turn_until_it_leaves),
		cmocka_unit_test(requests_that_wait_for_a_stored_job_leave_it_a_ticket),
		cmocka_unit_test(a_key_that_is_over_its_share_of_bodies_can_give_some_back),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
