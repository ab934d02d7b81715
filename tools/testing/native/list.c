// SPDX-License-Identifier: GPL-2.0
/* What the samples in lists/ cannot show: other keys, counts, and sizes. */
#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "input/list.h"
#include "overhear.h"

/* The last reading: each entry followed by "|", then any messages. */
static char *output;
static struct list_stats stats;

static int print(const struct entry *entry, void *ctx)
{
	const struct list_options *options = ctx;
	char buf[ENTRY_TEXT_SIZE];

	if (options->type == AMQ_KEY_BYTES)
		fwrite(entry->key, 1, entry->len, stderr);
	else
		fputs(entry_format(options->type, entry, buf), stderr);
	fputc('|', stderr);
	return 0;
}

static int read_with(struct list_options options, entry_fn *fn,
		     const char *text, size_t len)
{
	int status, saved, fd = memfd_create("list", 0);
	char path[32];

	assert_int_equal(write(fd, text, len), len);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	free(output);
	saved = overhear();
	status = list_read(path, &options, fn, &options, &stats);
	output = overheard(saved);
	close(fd);
	return status;
}

static int read_list(enum amq_key_type type, const char *column,
		     const char *text)
{
	struct list_options options = { .type = type };

	if (column)
		assert_int_equal(list_column_parse(column, &options.column), 0);
	return read_with(options, print, text, strlen(text));
}

static void assert_gives(enum amq_key_type type, const char *column,
			 const char *text, const char *wanted)
{
	int status = read_list(type, column, text);

	assert_string_equal(output, wanted);
	assert_int_equal(status, 0);
}

static void assert_refused(enum amq_key_type type, const char *column,
			   const char *text, const char *cause)
{
	assert_int_equal(read_list(type, column, text), -1);
	if (!strstr(output, cause))
		fail_msg("no '%s' in: %.300s", cause, output);
}

/* @head, @count times @piece, and @tail. The caller frees it. */
static char *repeat(const char *head, const char *piece, size_t count,
		    const char *tail)
{
	char *text = malloc(strlen(head) + count * strlen(piece) +
			    strlen(tail) + 1);
	char *to = stpcpy(text, head);

	while (count--)
		to = stpcpy(to, piece);
	stpcpy(to, tail);
	return text;
}

static void lines_are_counted_by_kind(void **state)
{
	assert_gives(AMQ_KEY_IP, NULL,
		     "Title\n# a\n; b\n\n,,\n192.0.2.1 # c\n192.0.2.1\n::1",
		     "192.0.2.1|192.0.2.1|::1|");
	assert_int_equal(stats.entries, 3);
	assert_int_equal(stats.skipped, 1);
	assert_int_equal(stats.comments, 2);
}

/* The heads put each byte of a record, CR and LF too, at the end of a buffer. */
static void assert_survives_buffer_edges(const char *record, const char *junk)
{
	char *wanted = repeat("", "192.0.2.123|", 6000, "amqctl: ");

	for (size_t shift = 0; shift < strlen(record); shift++) {
		char *head = repeat("#", " ", shift, "\n");
		char *text = repeat(head, record, 6000, "junk");

		assert_refused(AMQ_KEY_IP, NULL, text, junk);
		assert_memory_equal(output, wanted, strlen(wanted));
		free(text);
		free(head);
	}
	free(wanted);
}

static void lines_survive_buffer_edges(void **state)
{
	assert_survives_buffer_edges("192.0.2.123\r\n", ":6002: 'junk'");
	assert_survives_buffer_edges("192.0.2.123\n", ":6002: 'junk'");
	assert_survives_buffer_edges("192.0.2.123\r", ":6002: 'junk'");
	assert_survives_buffer_edges(" 192.0.2.123\r\n", ":6002: 'junk'");
}

static void records_survive_buffer_edges(void **state)
{
	assert_survives_buffer_edges("{\"ip\":\r\n\"192.0.2.123\"}\r\n", ":12002: 'junk'");
	assert_survives_buffer_edges("192.0.2.123,\"a\r\nb\"\r\n", ":12002: 'junk'");
}

static void escapes_and_numbers_survive_buffer_edges(void **state)
{
	assert_survives_buffer_edges("[\"192.0.2.\\u003123\",\"\\\"\",-1.5e+3,true]\n",
				     ":6002: 'junk'");
}

static void json_is_refused_unless_it_is_sound(void **state)
{
	static const char *const damaged[] = {
		"[{},]", "[{} {}]", "[[}]", "{\"a\" 1}", "{\"a\":1,}", "{\"a\":}", "[\"a", "[\"a\\",
		"[\"a\nb\"]", "[\"\\x\"]", "[\"\xff\"]", "[[01]]", "[[1.]]", "[[-]]", "[[nul]]",
		"{\"a\":1,\"\\u0061\":2}",
		"{\"a\":1,\"b\":1,\"c\":1,\"d\":1,\"e\":1,\"f\":1,\"g\":1,\"h\":1,\"i\":1,\"j\":1,\"k\":1,\"l\":1,\"m\":1,\"n\":1,\"o\":1,\"p\":1,\"a\":1}",
		NULL
	};
	char *deep = repeat("", "[", 100000, "");

	for (const char *const *text = damaged; *text; text++)
		assert_refused(AMQ_KEY_IP, NULL, *text, "the JSON is cut off or damaged");
	assert_refused(AMQ_KEY_IP, NULL, deep, "too deeply");
	free(deep);
}

static void every_line_of_a_run_counts(void **state)
{
	assert_refused(AMQ_KEY_IP, NULL, "192.0.2.1,7\n192.0.2.0,24\n198.51.100.0,24\n",
		       ":2: a prefix length");
	assert_refused(AMQ_KEY_IP, NULL, "ip,active\n192.0.2.1,1\n192.0.2.3,0\n", "allowed");
	assert_refused(AMQ_KEY_IP, NULL, "ip,timeout\n192.0.2.1,0\n192.0.2.3,5\n", "timeout");
	assert_refused(AMQ_KEY_IP, NULL, "{\"allow\":[\"192.0.2.1\"],\"b\":[\"192.0.2.3\"]}",
		       "allowed");
}

static void a_feed_may_be_one_long_line(void **state)
{
	char *text = repeat("[", "{\"net\":\"192.0.2.0\\/24\",\"id\":\"#1\"},",
			    100000, "\"2001:db8::1\"]");

	assert_int_equal(read_list(AMQ_KEY_IP, "all", text), 0);
	assert_int_equal(stats.entries, 100001);
	free(text);
}

static int stop_at_third(const struct entry *entry, void *ctx)
{
	return stats.entries == 3 ? -1 : 0;
}

static void the_taker_can_end_the_reading(void **state)
{
	const char *text = "::1\n192.0.2.1\n192.0.2.2\n192.0.2.3\n";
	struct list_options options = { .type = AMQ_KEY_IP };

	assert_int_equal(read_with(options, stop_at_third, text, strlen(text)),
			 -1);
	assert_int_equal(stats.entries, 3);
}

static int print_text(const struct entry *entry, void *ctx)
{
	fprintf(stderr, "%.*s|", (int)entry->text_len, entry->text);
	return 0;
}

static void entries_keep_their_text(void **state)
{
	const char *text = "x,2001:DB8::1,y\nx,192.0.2.001\r\nx,192.0.2.7 /24 z\n";
	struct list_options options = { .type = AMQ_KEY_IP };

	assert_int_equal(read_with(options, print_text, text, strlen(text)), 0);
	assert_string_equal(output, "2001:DB8::1|192.0.2.001|192.0.2.7 /24|");
}

static void an_eui64_is_an_address_only_where_nothing_else_is_meant(void **state)
{
#define PAIRS "ab:11:22:33:44:55:66:"
	assert_gives(AMQ_KEY_IP, NULL,
		     PAIRS "10 # a\n" PAIRS "20/124\n" PAIRS "31 - " PAIRS "33\n",
		     PAIRS "10|" PAIRS "20/124|" PAIRS "31-" PAIRS "33|");
	assert_gives(AMQ_KEY_IP, "2", "::1," PAIRS "10\n", PAIRS "10|");
	assert_gives(AMQ_KEY_IP, "all", PAIRS "10 ::1\neui " PAIRS "20\n", "::1|");
}

static void a_line_is_one_flow(void **state)
{
	assert_gives(AMQ_KEY_FLOW, NULL,
		     "TCP flows\ntcp [::1]:1 [::2]:2 # a\n1,192.0.2.1,192.0.2.2\n",
		     "tcp [::1]:1 [::2]:2|icmp 192.0.2.1 192.0.2.2|");
	assert_gives(AMQ_KEY_FLOW, "2", "7,\"gre ::1 ::2\",9\n",
		     "gre [::1] [::2]|");
	assert_refused(AMQ_KEY_FLOW, NULL, "5 ::1 ::2 tcp\n", "follows");
	assert_refused(AMQ_KEY_FLOW, NULL, "tcp [1:2:3:4:5:6:7:8]:1\n", ":1:");
}

static void numbers_are_fields(void **state)
{
	assert_gives(AMQ_KEY_U64, NULL, "id,name\n007,a\n0x10 # 9\n", "7|16|");
	assert_gives(AMQ_KEY_U64, "2", "1,2\n3,4\n", "2|4|");
	assert_gives(AMQ_KEY_U64, "all", "[1, 2]\nnone\n3", "1|2|3|");
	assert_refused(AMQ_KEY_U64, NULL, "1,000\n", "--column");
}

static void a_bad_number_is_no_title(void **state)
{
	assert_refused(AMQ_KEY_U64, NULL, "-5\n6\n", "sign");
	assert_refused(AMQ_KEY_U64, NULL, "1.5\n6\n", ":1:");
	assert_refused(AMQ_KEY_U64, "2", "a,1E+15\nb,6\n", ":1:");
}

static void a_bytes_key_is_the_whole_line(void **state)
{
	assert_gives(AMQ_KEY_BYTES, NULL,
		     "\357\273\277a b \r\n# c\n \r; d #e\n\"\xff\xc2\xa0\n<b>",
		     "a b |; d #e|\"\xff\xc2\xa0|<b>|");
}

static void a_bytes_key_may_be_a_column(void **state)
{
	assert_gives(AMQ_KEY_BYTES, "2",
		     "a, b c ,d\n,,\n\"x,y\",\"say \"\"#1\"\"\"\n e  f g\n",
		     "b c|say \"#1\"|f|");
	assert_gives(AMQ_KEY_BYTES, "2",
		     "0.0.0.0 a.example # b, c\n::1\t\tlocalhost\n",
		     "a.example|localhost|");
	assert_gives(AMQ_KEY_BYTES, "1", "a,b\nc,d\te;f;g\n", "a|c|");
	assert_refused(AMQ_KEY_BYTES, "2", "a,b\nc,,d\n", ":2:");
	assert_gives(AMQ_KEY_BYTES, "2", "a,\"b\nc\"\nd,e\n", "b c|e|");
	assert_gives(AMQ_KEY_BYTES, "2", "a|b c|d\ne|f, g\n", "b c|f, g|");
	assert_gives(AMQ_KEY_BYTES, "1", "a b;\n", "a b|");
	assert_gives(AMQ_KEY_BYTES, "2", "192.0.2.1,a\tb\n", "b|");
	assert_refused(AMQ_KEY_BYTES, "1", "a,\"b\nc\n", "left open");
}

static void a_long_bytes_key_is_refused(void **state)
{
	char *text = repeat("", "k", AMQ_MAX_KEY_LEN + 1, "\n");

	assert_int_equal(read_list(AMQ_KEY_BYTES, NULL, text + 1), 0);
	assert_refused(AMQ_KEY_BYTES, NULL, text, "limit of 4096");
	free(text);
}

static void an_error_page_holds_no_bytes_keys(void **state)
{
	assert_refused(AMQ_KEY_BYTES, NULL, "\n<!doctype html>\n", "HTML");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_counted_by_kind),
		cmocka_unit_test(lines_survive_buffer_edges),
		cmocka_unit_test(records_survive_buffer_edges),
		cmocka_unit_test(escapes_and_numbers_survive_buffer_edges),
		cmocka_unit_test(json_is_refused_unless_it_is_sound),
		cmocka_unit_test(every_line_of_a_run_counts),
		cmocka_unit_test(a_feed_may_be_one_long_line),
		cmocka_unit_test(the_taker_can_end_the_reading),
		cmocka_unit_test(entries_keep_their_text),
		cmocka_unit_test(an_eui64_is_an_address_only_where_nothing_else_is_meant),
		cmocka_unit_test(a_line_is_one_flow),
		cmocka_unit_test(numbers_are_fields),
		cmocka_unit_test(a_bad_number_is_no_title),
		cmocka_unit_test(a_bytes_key_is_the_whole_line),
		cmocka_unit_test(a_bytes_key_may_be_a_column),
		cmocka_unit_test(a_long_bytes_key_is_refused),
		cmocka_unit_test(an_error_page_holds_no_bytes_keys),
	};

	setlocale(LC_CTYPE, "C.UTF-8");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
