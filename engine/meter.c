#include "engine/meter.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "lib/scope.h"
#include "lib/shared.h"
#include "lib/units.h"

#define MAX_METERED_KEYS 16384 /* that were used in the last METER_DAYS */

/* The earlier count lies apart, so that a load that was cut off can be done again. */
struct meter_day {
	struct day_usage counted, earlier;
};

struct meter_key {
	char name[KEY_NAME_SIZE];
	int64_t last_day;
	int64_t changed; /* the meter's `changes` at the time */
	int64_t first_unsaved_day;
};

struct meter {
	pthread_mutex_t lock;
	_Atomic bool is_loaded;
	int64_t changes, saved;
	int key_count;
	struct meter_key keys[MAX_METERED_KEYS];
	struct meter_day days[MAX_METERED_KEYS][METER_DAYS];
};

static void initialise(void *table)
{
	shared_mutex_init(&((struct meter *)table)->lock);
}

struct meter *meter_open(int shared_dir, struct error *err)
{
	auto_close int fd = openat(shared_dir, "meter", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0) {
		error_set_errno(err, "open the keys' usage");
		return NULL;
	}
	return shared_map(fd, sizeof(struct meter), initialise, err);
}

void meter_close(struct meter *meter)
{
	if (meter)
		munmap(meter, sizeof *meter);
}

int64_t meter_today(void)
{
	return epoch_ms() / MS_PER_DAY;
}

/* The key's index, which is made if there is none; or -1. */
static int find_key(struct meter *meter, const char *name, int64_t today)
{
	int found = -1;
	for (int i = 0; i < meter->key_count; i++) {
		if (strcmp(meter->keys[i].name, name) == 0)
			return i;
		if (meter->keys[i].last_day <= today - METER_DAYS)
			found = i;
	}
	if (found < 0 && meter->key_count == MAX_METERED_KEYS)
		return -1;
	found = found < 0 ? meter->key_count++ : found;
	memset(meter->days[found], 0, sizeof meter->days[found]);
	meter->keys[found] = (struct meter_key){ .last_day = today };
	snprintf(meter->keys[found].name, KEY_NAME_SIZE, "%s", name);
	return found;
}

/* NULL for a day that the table no longer holds. */
static struct meter_day *find_day(struct meter *meter, int key, int64_t day)
{
	struct meter_day *slot = key < 0 || day < 0 ? NULL : &meter->days[key][day % METER_DAYS];
	if (!slot || slot->counted.day > day)
		return NULL;
	if (slot->counted.day < day)
		*slot = (struct meter_day){ .counted.day = day };
	meter->keys[key].last_day = greatest(meter->keys[key].last_day, day);
	return slot;
}

void meter_add(struct meter *meter, const char *key, struct day_usage more)
{
	shared_mutex_lock(&meter->lock);
	int index = find_key(meter, key, more.day);
	struct meter_day *slot = find_day(meter, index, more.day);
	if (slot) {
		struct meter_key *entry = &meter->keys[index];
		if (entry->changed <= meter->saved || more.day < entry->first_unsaved_day)
			entry->first_unsaved_day = more.day;
		entry->changed = ++meter->changes;
		slot->counted.jobs += more.jobs;
		slot->counted.cpu_us += more.cpu_us;
	}
	pthread_mutex_unlock(&meter->lock);
}

static struct day_usage whole_count(const struct meter_day *slot)
{
	return (struct day_usage){ slot->counted.day, slot->counted.jobs + slot->earlier.jobs,
				   slot->counted.cpu_us + slot->earlier.cpu_us };
}

bool meter_read(struct meter *meter, const char *key, struct day_usage days[METER_DAYS])
{
	shared_mutex_lock(&meter->lock);
	int index = find_key(meter, key, meter_today());
	for (size_t i = 0; i < METER_DAYS; i++)
		days[i] = index < 0 ? (struct day_usage){ 0 } : whole_count(&meter->days[index][i]);
	pthread_mutex_unlock(&meter->lock);
	return index >= 0;
}

bool meter_is_loaded(const struct meter *meter)
{
	return meter->is_loaded;
}

void meter_load(struct meter *meter, const struct key_usage *earlier, size_t count)
{
	shared_mutex_lock(&meter->lock);
	for (size_t i = 0; i < count && !meter->is_loaded; i++) {
		int64_t day = earlier[i].usage.day;
		struct meter_day *slot = find_day(meter, find_key(meter, earlier[i].key, day), day);
		if (slot)
			slot->earlier = earlier[i].usage;
	}
	meter->is_loaded = true;
	pthread_mutex_unlock(&meter->lock);
}

static void list_days(const struct meter *meter, int key, struct buffer *out)
{
	for (size_t i = 0; i < METER_DAYS; i++) {
		struct key_usage row = { .usage = whole_count(&meter->days[key][i]) };
		memcpy(row.key, meter->keys[key].name, KEY_NAME_SIZE);
		if (row.usage.day >= meter->keys[key].first_unsaved_day &&
		    (row.usage.jobs || row.usage.cpu_us))
			buffer_append(out, &row, sizeof row);
	}
}

int64_t meter_list_unsaved(struct meter *meter, struct buffer *out)
{
	shared_mutex_lock(&meter->lock);
	int64_t mark = meter->changes;
	for (int key = 0; mark != meter->saved && key < meter->key_count; key++)
		if (meter->keys[key].changed > meter->saved)
			list_days(meter, key, out);
	pthread_mutex_unlock(&meter->lock);
	return mark;
}

void meter_mark_saved(struct meter *meter, int64_t mark)
{
	shared_mutex_lock(&meter->lock);
	meter->saved = greatest(meter->saved, mark);
	pthread_mutex_unlock(&meter->lock);
}
