/* cmocka, and what every unit test shares. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "core/model/describe.h"

#define TEST(name) static void name(void **state)
#define CASE(name) cmocka_unit_test(name)

/* A group returns its count of failures, and Automake would read 77 of them as "skipped". */
#define RUN_TESTS(...) \
	int main(void) \
	{ \
		const struct CMUnitTest tests[] = { __VA_ARGS__ }; \
		return cmocka_run_group_tests(tests, NULL, NULL) != 0; \
	}

#define assert_text(text, expected) assert_string_equal((text).s, expected)

static inline void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text);
}

#define E TSA_ETS
#define ETS_10_80_10 \
	((struct ets_tables){ { 0, 0, 0, 1, 0, 0, 2, 0 }, { 10, 80, 10 }, { E, E, E } })
#define ETS_NVIDIA \
	((struct ets_tables){ { 0, 0, 0, 3, 0, 0, 6, 0 }, { 50, 0, 0, 50 }, { E, 0, 0, E } })
#define DSCP(value, priority) ((struct app_entry){ SELECTOR_DSCP, priority, value })
#define UDP(port, priority) ((struct app_entry){ SELECTOR_UDP, priority, port })

#endif
