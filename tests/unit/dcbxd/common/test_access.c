/* What the root process lets the engine do with a link, by its own reading of the policy. */
#include "dcbxd/privileged/policy_opener.h"
#include "support/unit.h"

#define POLICY "port \"h*\" {}  port h1 { observe = true }  port h2 { enabled = false }"

static enum access access_to(const char *name, const struct options *options)
{
	struct policy_opener opener = { options, -1, PTHREAD_MUTEX_INITIALIZER };
	struct link_info link = { .kind = LINK_PHYSICAL, .can_dcb = true };
	struct port_query query;
	struct config_error error;
	enum access access;

	set_string(link.name, sizeof(link.name), name);
	query = selection_query(options, &link, NULL);
	assert_true(config_parse(&opener.config, "test", bytes_of_string(POLICY), &error));
	access = policy_opener_access(&opener, &query);
	config_clear(&opener.config);
	return access;
}

TEST(the_policy_limits_the_engine)
{
	const struct options options = { 0 };

	assert_int_equal(access_to("h0", &options), ACCESS_WRITE);
	assert_int_equal(access_to("h1", &options), ACCESS_OBSERVE);
	assert_int_equal(access_to("h2", &options), ACCESS_NONE);
	assert_int_equal(access_to("eno1", &options), ACCESS_NONE);
}

TEST(so_does_the_command_line)
{
	char name[] = "h0";
	const struct options options = { .observe = true,
					 .ports = (char *[]){ name },
					 .port_count = 1 };

	assert_int_equal(access_to("h0", &options), ACCESS_OBSERVE);
	assert_int_equal(access_to("h3", &options), ACCESS_NONE);
}

RUN_TESTS(CASE(the_policy_limits_the_engine), CASE(so_does_the_command_line))
