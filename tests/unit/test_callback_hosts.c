/* Nothing here looks up a name or opens a socket. */
#include "tests/unit/check.h"

#include <arpa/inet.h>

#include "lib/config/callback_hosts.h"
#include "lib/config/settings_check.h"

#define ALLOWED ERROR_KIND_COUNT

static void assert_outcome(const char *list, const char *url, enum error_kind expected)
{
	struct settings settings = { .callback_hosts = list };
	struct error err = { 0 };
	enum error_kind kind = callback_url_check(&settings, url, &err) < 0 ? err.kind : ALLOWED;
	if (kind != expected)
		print_error("%s under %s: %s\n", url, list, err.text);
	assert_int_equal(kind, expected);
	if (kind != ALLOWED)
		assert_mentions(err.text,
				kind == ERROR_INVALID ? "callback_url" : "callback_hosts");
	assert_null(strstr(err.text, "secret"));
}

TEST(only_plain_urls_are_read)
{
	/* clang-format off */
	static const char *const urls[] = {
		"", "a.test", "//a.test", "ftp://a.test", "file:///a", "http:a.test", "http:/a.test",
		"http://", "http:///a.test", " http://a.test", "http://a.test/a b", "http://a.test\n",
		"http://a.test\\@b.test", "http://b.test@c@a.test", "http://u:secret%@a.test",
		"http://u:secret%0a@a.test", "http://[::1]@a.test", "http://u:secret@", "http://a.test:",
		"http://a.test:0", "http://a.test:65536", "http://a.test:080", "http://a.test:+80",
		"http://a.test:80:80", "http://a.test.", "http://a..test", "http://.a.test",
		"http://%61.test", "http://\xc3\xa4.test", "http://-a.test", "http://*.test",
		"http://127.1", "http://2130706433", "http://0x7f000001", "http://127.0.0.0x1",
		"http://0177.0.0.1", "http://1.2.3.256", "http://::1", "http://::1:80", "http://[::1",
		"http://[::1]x", "http://[]", "http://[1.2.3.4]", "http://[fe80::1%25lo]",
	};
	/* clang-format on */
	for (size_t i = 0; i < COUNT_OF(urls); i++)
		assert_outcome("*.test 0.0.0.0/0 ::/0", urls[i], ERROR_INVALID);
}

TEST(a_url_has_at_most_2048_bytes)
{
	auto_buffer struct buffer url = { 0 };
	buffer_printf(&url, "http://a.test/%02034d", 0);
	assert_int_equal(url.size, 2048);
	assert_outcome("a.test", url.data, ALLOWED);
	buffer_append_text(&url, "0");
	assert_outcome("a.test", url.data, ERROR_INVALID);
}

TEST(a_url_must_be_listed)
{
	static const struct {
		const char *list, *allowed, *forbidden;
	} cases[] = {
		{ "a.test", "HTTPS://u:secret%40@A.Test:8/?a@b", "http://a.test:secret@b.test" },
		{ "a.test", "http://a.test#@b.test", "http://b.test#@a.test" },
		{ "a.test", "http://a.test?x", "http://b.a.test" },
		{ "b.test, my_app", "http://my_app", "http://my_app.test" },
		{ "a.test:443", "https://a.test", "http://a.test" },
		{ "*.a.test", "http://c.b.a.test", "http://a.test" },
		{ "*.a.test:81", "http://b.a.test:81", "http://ba.test:81" },
		{ "localhost", "http://localhost:9", "http://127.0.0.1:9" },
		{ "127.0.0.1", "http://[::ffff:127.0.0.1]", "http://localhost" },
		{ "127.0.0.1:81", "http://127.0.0.1:81", "http://127.0.0.1:82" },
		{ "10.0.0.0/9", "http://10.127.255.255", "http://10.128.0.0" },
		{ "10.0.0.0/8:80", "http://10.0.0.1", "https://10.0.0.1" },
		{ "0.0.0.0/0", "http://10.0.0.1", "http://[::1]" },
		{ "::/0", "http://[::1]", "http://10.0.0.1" },
		{ "::1", "http://[0:0::1]:1", "http://[::2]" },
		{ "[::1]:81", "http://[::1]:81", "http://[::1]" },
		{ "fd00::/8:80", "http://[fd12::1]", "https://[fd12::1]" },
		{ "[fd00::/8]:80", "http://[fd12::1]", "http://[fc00::1]" },
		{ "a.test # b.test", "http://a.test", "http://b.test" },
		{ "a.test not b.test", "http://a.test", "http://b.test" },
		{ "a.test never: b.test", "http://a.test", "http://b.test" },
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_outcome(cases[i].list, cases[i].allowed, ALLOWED);
		assert_outcome(cases[i].list, cases[i].forbidden, ERROR_FORBIDDEN);
		assert_outcome("", cases[i].allowed, ERROR_FORBIDDEN);
	}
}

TEST(a_bad_item_gets_a_warning)
{
	static const char *const items[] = {
		"*",	"*.",	      "a.*.test", "http://a.test", "a.test/hook", "a.test:",
		":80",	"10.0.0.1/8", "10.0.0/8", "::/129",	   "10.0.0.0/33", "10.0.0.0/",
		"[::1", "#",
	};
	struct error err;
	for (size_t i = 0; i < COUNT_OF(items); i++) {
		auto_buffer struct buffer list = { 0 }, quoted = { 0 };
		buffer_printf(&list, "b.test, %s", items[i]);
		buffer_printf(&quoted, "'%s'", items[i]);
		assert_int_equal(settings_check_text("callback_hosts", list.data, &err), -1);
		assert_mentions(err.text, quoted.data);
	}
	assert_int_equal(settings_check_text("callback_hosts", "a *.b:1, ::1 [::/0]:2", &err), 0);
}

TEST(a_receiver_is_a_host_and_a_port)
{
	auto_buffer struct buffer out = { 0 };
	buffer_append_text(&out, "X ");
	callback_receiver("https://U:P@A.Test/B", &out);
	callback_receiver("http://[FD00::1]:81", &out);
	assert_string_equal(out.data, "X a.test:443[fd00::1]:81");
}

static bool may_connect(const char *list, const char *url, const char *address)
{
	struct settings settings = { .callback_hosts = list };
	struct sockaddr_in ipv4 = { .sin_family = AF_INET };
	struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6 };
	if (inet_pton(AF_INET, address, &ipv4.sin_addr) == 1)
		return callback_address_is_allowed(&settings, url, (struct sockaddr *)&ipv4);
	assert_int_equal(inet_pton(AF_INET6, address, &ipv6.sin6_addr), 1);
	return callback_address_is_allowed(&settings, url, (struct sockaddr *)&ipv6);
}

static void assert_scope(const char *addresses, enum ip_scope scope)
{
	for (size_t size; (size = settings_next_item(&addresses)); addresses += size) {
		auto_free char *address = strndup(addresses, size);
		enum ip_scope found = IP_SPECIAL;
		found -= may_connect("localhost", "http://localhost", address);
		found -= may_connect("a.test", "http://a.test", address);
		found -= may_connect("*.a.test", "http://b.a.test", address);
		if (found != scope)
			print_error("%s\n", address);
		assert_int_equal(found, scope);
		assert_true(may_connect("*.a.test 0.0.0.0/0 ::/0", "http://b.a.test", address));
	}
}

TEST(a_name_leads_only_so_far_inside)
{
	assert_scope("11.0.0.1 172.32.0.1 100.128.0.1 223.255.255.255 2600::1 ::ffff:11.0.0.1 "
		     "64:ff9b::11.0.0.1 2002:b00:1::",
		     IP_PUBLIC);
	assert_scope("10.0.0.1 172.31.255.255 192.168.0.1 100.64.0.1 198.19.0.1 fd00::1 fec0::1 "
		     "::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::",
		     IP_PRIVATE);
	assert_scope("127.0.0.1 127.255.0.2 ::1 ::ffff:127.0.0.1", IP_LOOPBACK);
	assert_scope("0.0.0.0 0.1.2.3 169.254.0.1 224.0.0.1 255.255.255.255 192.0.0.1 :: fe80::1 "
		     "ff02::1 ::ffff:169.254.0.1 ::ffff:0.0.0.0 ::127.0.0.1 ::ffff:0:10.0.0.1 "
		     "64:ff9b::127.0.0.1 64:ff9b::169.254.0.1 64:ff9b:1::1 2002:7f00:1:: 2001::1 "
		     "fd00:ec2::1",
		     IP_SPECIAL);
}

TEST(an_item_counts_only_for_its_own_host_and_port)
{
	assert_true(may_connect("a.test 127.0.0.1:80", "http://a.test", "127.0.0.1"));
	assert_false(may_connect("a.test 127.0.0.1:81", "http://a.test", "127.0.0.1"));
	assert_false(may_connect("a.test localhost", "http://a.test", "127.0.0.1"));
	assert_false(may_connect("*.test b.test", "http://a.test", "10.0.0.1"));
	assert_true(may_connect("*.test a.test", "http://a.test", "10.0.0.1"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_plain_urls_are_read),
		cmocka_unit_test(a_url_has_at_most_2048_bytes),
		cmocka_unit_test(a_url_must_be_listed),
		cmocka_unit_test(a_bad_item_gets_a_warning),
		cmocka_unit_test(a_receiver_is_a_host_and_a_port),
		cmocka_unit_test(a_name_leads_only_so_far_inside),
		cmocka_unit_test(an_item_counts_only_for_its_own_host_and_port),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
