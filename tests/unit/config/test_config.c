/* The policy file: how it may be written, how mistakes are reported, and how sections merge. */
#include "config/config.h"
#include "support/unit.h"

#define CLEAN "port \"eth*\" { willing = false tx-interval = 10 pfc { priorities = {3, 4} } }"
#define SIZED(text) \
	{ \
		(const uint8_t *)(text), sizeof(text) - 1 \
	}

static const struct link_info eth0 = { .name = "eth0", .driver = "mlx5_core", .can_dcb = true };

static bool resolve(const struct bytes *files, size_t count, struct port_query query,
		    struct port_policy *policy)
{
	struct config config = { 0 };
	struct config_error error;
	bool matched;

	for (size_t i = 0; i < count; i++) {
		if (!config_parse(&config, "f", files[i], &error))
			fail_msg("%s in: %s", error.message, (const char *)files[i].data);
	}
	config_finish(&config);
	matched = config_resolve(&config, &query, policy);
	config_clear(&config);
	return matched;
}

static struct port_policy merged(const char *first, const char *second)
{
	struct bytes files[] = { bytes_of_string(first), bytes_of_string(second) };
	struct port_policy policy;

	assert_true(resolve(files, 2, (struct port_query){ .link = &eth0 }, &policy));
	return policy;
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
	static const struct bytes variants[] = {
		SIZED("\xef\xbb\xbf" CLEAN),
		SIZED("port \"eth*\" {\r\n willing = No\r\n tx-interval = 010\r\n pfc { priorities "
		      "= {03,0x4} }\r\n}\r\n\x1a"),
		SIZED("port 'eth*' # a\r{ willing = OFF // b\r tx-interval = '10' pfc { priorities "
		      "= {3-4} } }"),
		SIZED("/* \" { */ port \"eth*\" /**/ { # it's\n willing=0;tx-interval=10, pfc { "
		      "priorities = { # a\n 3, /* b */ 4, } }; } #"),
		SIZED("port\xc2\xa0\xe2\x80\x9c"
		      "eth*\xe2\x80\x9d { willing = false tx\xe2\x80\x93interval = 10 pfc { "
		      "priorities = {3, 4} } } # caf\xe9"),
		SIZED("port\u2002\u00abeth*\u00bb\u2003{\u2009willing\u2007=\u200afalse "
		      "tx\u2010interval\u2060 = 10\u205fpfc { priorities = {3, \u201e4\u201c} } }"),
	};
	struct port_policy clean = merged(CLEAN, "");
	uint8_t utf16[2 * sizeof(CLEAN)] = { 0xff, 0xfe };
	struct port_policy policy;

	assert_true(!clean.willing[FEATURE_ETS] && clean.tx_interval == 10 &&
		    clean.local.pfc == 0x18);
	for (size_t i = 0; i < strlen(CLEAN); i++)
		utf16[2 + 2 * i] = (uint8_t)CLEAN[i];
	for (size_t i = 0; i <= COUNT_OF(variants); i++) {
		struct bytes file = i < COUNT_OF(variants) ? variants[i]
							   : (struct bytes){ utf16, sizeof(utf16) };

		assert_true(resolve(&file, 1, (struct port_query){ .link = &eth0 }, &policy));
		assert_true(policy_equal(&policy, &clean));
	}
}

static void assert_refused(struct bytes file, const char *expected)
{
	struct config config = { 0 };
	struct config_error error;

	if (config_parse(&config, "f", file, &error))
		fail_msg("accepted: %s", (const char *)file.data);
	if (strncmp(error.message, expected, strlen(expected)) != 0)
		fail_msg("got \"%s\", not \"%s\"", error.message, expected);
	config_clear(&config);
	/* libconfuse's lexer would carry an open comment over into the next file. */
	assert_int_equal(merged(CLEAN, "").tx_interval, 10);
}

TEST(reach_takes_the_addresses_of_other_hosts)
{
	static const char *const bad[] = { "leaf1",	"\"10.0.0.0/8\"", "10.0.1", "127.0.0.1",
					   "224.0.0.1", "fe80::1",	  "::" };
	struct port_policy policy =
		merged("port \"*\" { expect { reach = {192.0.2.1, 2001:db8::1} } }", "");

	assert_text(describe_far_addresses(&policy.expect.reach), "192.0.2.1, 2001:db8::1");
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_refused(
			bytes_of_string(text_of("port x { expect { reach = {%s} } }", bad[i]).s),
			"f:1: 'reach' must be a list of other hosts' unicast addresses");
	assert_refused(bytes_of_string("port x { expect { reach = {1.0.0.1, 1.0.0.2, 1.0.0.3, "
				       "1.0.0.4, 1.0.0.5, 1.0.0.6, 1.0.0.7, 1.0.0.8, 1.0.0.9} } }"),
		       "f:1: 'reach' takes at most 8 addresses");
}

TEST(the_traps_in_libconfuse_are_all_errors_on_their_true_line)
{
	static const char *const cases[][2] = {
		{ "# a\n// b\n/* c\n*/ port x { nope = 1 }", "f:4: unknown key 'nope' in 'port'" },
		{ "port x {\n driver = ${HOME} }",
		  "f:2: variables such as ${NAME} are not expanded" },
		{ "port \"${X}\" {}", "f:1: variables" },
		{ "port x { tx-hold = \"\" }",
		  "f:1: 'tx-hold' must be a whole number from 1 to 100, not ''" },
		{ "port x { tx-hold = 4294967297 }", "f:1: 'tx-hold' must be a whole number" },
		{ "port x { tx-hold = 18446744073709551620 }", "f:1: 'tx-hold' must be" },
		{ "port x { willing = no\n willing = no }",
		  "f:2: 'willing' is given twice in this section; first on line 1" },
		{ "port x { pfc { allow = {}\n allow = {3} } }", "f:2: 'allow' is given twice" },
		{ "port x { ets {\nclass 0 {}\nclass 0 {} } }",
		  "f:3: the section titled '0' is given twice" },
		{ "port x { pfc {\n}\n pfc {\n} }",
		  "f:3: 'pfc' is given twice in this section; first on line 1" },
		{ "\nport eth* {}", "f:2: a '*' needs quotes; write \"eth*\"" },
		{ "\nport x {\n pfc {}\n", "f:2: the '{' of 'port' is never closed" },
		{ "port x {}\n/* open\nport y {}", "f:2: this comment is never closed" },
		{ "port x {}\n\"\nport y {}", "f:2: this quote is not closed" },
		{ "include(\"/etc/passwd\")", "f:1: unexpected '('" },
		{ "port x { pfc { allow += {3} } }", "f:1: there is no '+='" },
		{ "\" reader\" = 1", "f:1: \" reader\" is in quotes" },
		{ "port x { pfc|willing = no }", "f:1: unexpected '|'" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_refused(bytes_of_string(cases[i][0]), cases[i][1]);
	assert_refused((struct bytes)SIZED("port x {}\n\0port y {}"),
		       "f:2: this is not a text file");
}

TEST(a_mistake_names_its_cause_and_the_likely_fix)
{
	static const char *const cases[][2] = {
		{ "port x { tx_interval = 5 }",
		  "f:1: unknown key 'tx_interval' in 'port'; did you mean 'tx-interval'?" },
		{ "port x { priorities = {3} }",
		  "f:1: unknown key 'priorities' in 'port'; it belongs in 'pfc'" },
		{ "pfc {}", "f:1: unknown key 'pfc' outside any section; it belongs in 'port'" },
		{ "port x { willing = ture }",
		  "f:1: 'willing' must be true or false, not 'ture'; did you mean 'true'?" },
		{ "port x { dialect = iee }",
		  "f:1: 'dialect' must be auto, ieee or cee, not 'iee'; did you mean 'ieee'?" },
		{ "port x { pfc { priorities = {0,0,0,1,0,0,0,0} } }",
		  "f:1: 'priorities' lists priorities, but this is mlnx_qos's notation of one flag "
		  "for each; write 'priorities = {3}'" },
		{ "port x { pfc { priorities = {3,\n8} } }",
		  "f:2: 'priorities' must be a list of priorities from 0 to 7, not '8'" },
		{ "port x { pfc { priorities = {3, 3} } }",
		  "f:1: 'priorities' lists priority 3 twice" },
		{ "port x { pfc { priorities = 3, 4 } }", "f:1: a list needs braces" },
		{ "port x { pfc { priorities = {3\n allow = {3} } }",
		  "f:1: the '{' of 'priorities' is never closed" },
		{ "port x { willing =\n observe = no }", "f:1: 'willing' has no value" },
		{ "port x { willing true }", "f:1: 'willing' needs '=' and a value" },
		{ "port x { profile = roce-traning }",
		  "f:1: 'profile' must be none, roce, roce-training, roce-mixed or roce-lossy, not "
		  "'roce-traning'; did you mean 'roce-training'?" },
		{ "port x { ets { class 0 { bandwidth = 100 max-rate = 90 } } }",
		  "f:1: 'max-rate' must be a rate such as 90G" },
		{ "port x {\n buffer 1 { priorities = 3 size = 1K } }",
		  "f:2: priorities that no buffer lists go to buffer 0" },
		{ "port x {}}", "f:1: this '}' closes nothing" },
		{ "port \"\" {}", "f:1: this section names no port" },
		{ "port x { \x1b = 1 }", "f:1: unknown key '\\x1b'" },
		{ "port x {\n pfc { priorities = {4} require = {3}\n} }",
		  "f:2: 'priorities' leaves out 3" },
		{ "port x {\n ets {\n class 0 { bandwidth = 10 }\n class 1 { bandwidth = 80 }\n} }",
		  "f:2: the classes' bandwidths total 90, not 100" },
		{ "port x { ets {\n class 8 {\n strict = yes } } }",
		  "f:2: a class is a number from 0 to 7, not '8'" },
		{ "port x { ets { class 1 { strict = yes }\n class 01 { strict = yes } } }",
		  "f:2: class 1 is given twice" },
		{ "port x { ets { class 1 { strict = yes bandwidth = 5 } } }",
		  "f:1: class 1 is strict" },
		{ "port x { ets { class 1 { priorities = {3} } } }",
		  "f:1: class 1 needs 'bandwidth" },
		{ "port x { ets { class 1 { priorities = 3 strict = yes }\n class 2 { priorities = "
		  "3 strict = yes } } }",
		  "f:2: priority 3 is in both class 1 and class 2" },
		{ "port x { app { priority 63 { dscp = {3} } } }",
		  "f:1: a priority is a number from 0 to 7" },
		{ "port x { app { priority 3 { dscp = {106} } } }",
		  "f:1: 'dscp' takes values from 0 to 63, not '106'; if that is a ToS byte, its "
		  "DSCP is 26" },
		{ "port x { app { priority 3 { dscp = {26} }\n priority 4 { dscp = {af31} } } }",
		  "f:2: dscp 26 (AF31) is on both priority 3 and priority 4" },
		{ "port x { app { priority 3 { tcp = {1-65535} } } }",
		  "f:1: a table has at most 168" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_refused(bytes_of_string(cases[i][0]), cases[i][1]);
}

TEST(later_keys_and_lists_replace_earlier_ones)
{
	struct port_policy p = merged(
		"port \"*\" { tx-hold = 2 tx-interval = 5 pfc { willing = yes priorities = {3} }"
		" ets { class 0 { bandwidth = 050 } class 5 { priorities = {5} bandwidth = 50 } }"
		" app { priority 3 { dscp = {24, 26} udp = {4791} } priority 4 { tcp = {3260} } } "
		"}",
		"port \"*\" { tx-hold = 08 willing = no pfc { priorities = {} }"
		" ets { class 2 { priorities = {6} strict = yes } }"
		" app { priority 3 { dscp = {25} } priority 5 { tcp = {3260} } } }");

	assert_true(p.tx_hold == 8 && p.tx_interval == 5 && p.peer_grace == GRACE_FOREVER);
	assert_true(p.willing[FEATURE_PFC] && !p.willing[FEATURE_ETS] && !p.willing[FEATURE_APP]);
	assert_text(describe_value(&p.local, FEATURE_PFC), "none");
	assert_text(describe_ets(&p.local.ets), "tc0 100% (prio 0-5,7), tc2 strict (prio 6)");
	assert_text(describe_apps(&p.local.app),
		    "tcp 3260 (iSCSI) -> 5, udp 4791 (RoCEv2) -> 3, dscp 25 -> 3");
	policy_clear(&p);
}

TEST(which_links_a_section_takes)
{
	static const struct {
		const char *text;
		enum link_kind kind;
		bool can_dcb;
		const char *bond;
		bool taken;
	} cases[] = {
		{ NULL, LINK_PHYSICAL, true, NULL, true },
		{ "", LINK_PHYSICAL, true, NULL, false },
		{ "port \"ens* e?h[0-3]\" {}", LINK_PHYSICAL, true, NULL, true },
		{ "port \"*\" {}", LINK_PHYSICAL, false, NULL, false },
		{ "port \"*\" {}", LINK_FUNCTION, true, NULL, false },
		{ "port \"*\" {}", LINK_VETH, false, NULL, false },
		{ "port \"*\" { virtual = yes }", LINK_VETH, false, NULL, true },
		{ "port \"*\" { virtual = yes }", LINK_VIRTUAL, false, NULL, false },
		{ "port \"a, eth0\" {}", LINK_VIRTUAL, false, NULL, true },
		{ "port eth0 {}", LINK_BOND, false, NULL, false },
		{ "port bond0 {}", LINK_PHYSICAL, false, "bond0", true },
		{ "port \"bond*\" {}", LINK_PHYSICAL, true, "bond0", true },
		{ "port \"*\" { driver = ice }", LINK_PHYSICAL, true, NULL, false },
		{ "port \"*\" { driver = \"mlx*\" }", LINK_PHYSICAL, true, NULL, true },
		{ "port \"*\" {} port eth0 { enabled = no }", LINK_PHYSICAL, true, NULL, false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct bytes file = bytes_of_string(cases[i].text ? cases[i].text : "");
		struct link_info link = eth0;
		struct port_policy policy;

		link.kind = (uint8_t)cases[i].kind;
		link.can_dcb = cases[i].can_dcb;
		if (resolve(&file, cases[i].text != NULL,
			    (struct port_query){ &link, cases[i].bond }, &policy) != cases[i].taken)
			fail_msg("case %zu", i);
	}
}

static struct config loaded(const char *main_file, const char *drop_in)
{
	struct config config = { .has_main_file = true };
	struct config_error error;

	assert_true(config_parse(&config, "main", bytes_of_string(main_file), &error));
	assert_true(config_parse(&config, "drop-in", bytes_of_string(drop_in), &error));
	return config;
}

#define PACKAGED "port \"*\" { observe = true }"

TEST(only_the_packaged_file_gives_way_and_only_to_a_drop_in_that_sets_the_port_up)
{
	static const struct {
		const char *main_file, *drop_in;
		bool observes;
	} cases[] = {
		{ PACKAGED, "port eth0 { profile = roce }", false },
		{ PACKAGED, "port eth0 { mtu = 9000 }", false },
		{ PACKAGED, "port eth0 { roce {} }", false },
		{ PACKAGED, "port eth0 { dcbx = false }", false },
		{ PACKAGED, "port eth0 { app { priority 4 { tcp = {3260} } } }", false },
		{ PACKAGED, "port eth1 { profile = roce }", true },
		{ PACKAGED, "port eth0 { profile = roce  observe = true }", true },
		{ PACKAGED, PACKAGED " port eth0 { profile = roce }", true },
		{ PACKAGED, "port eth0 { role = a  fail = {no-dcb}  expect { speed = 1G } }",
		  true },
		{ PACKAGED " port eth0 { profile = roce }", "", true },
		{ "port \"eth*\" { observe = true }", "port eth0 { profile = roce }", true },
		{ "port \"*\" { observe = true  role = a }", "port eth0 { profile = roce }", true },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct config config = loaded(cases[i].main_file, cases[i].drop_in);
		struct port_policy policy;

		assert_true(
			config_resolve(&config, &(struct port_query){ .link = &eth0 }, &policy));
		if (policy.observe != cases[i].observes)
			fail_msg("case %zu", i);
		policy_clear(&policy);
		config_clear(&config);
	}
}

TEST(policies_differ_by_what_they_say_and_not_by_how)
{
	static const struct {
		const char *a, *b;
		bool same;
	} cases[] = {
		{ "port a { mtu = 9000  role = x }", "# c\nport 'a' {\n role = x mtu = 09000 }",
		  true },
		{ "port \"a b\" {}", "port \"a, b\" {}", true },
		{ "port \"a b\" {}", "port a {}", false },
		{ "port a {}", "port a {} port b {}", false },
		{ "port a { mtu = 9000 }", "port a { mtu = 9001 }", false },
		{ "port a {}", "port a { observe = false }", false },
		{ "port a {}", "port a { roce {} }", false },
		{ "port a { driver = ice }", "port a { driver = mlx5 }", false },
		{ "port a { willing = yes }", "port a { willing = no }", false },
		{ "port a { app { priority 3 { dscp = {} } } }",
		  "port a { app { priority 4 { dscp = {} } } }", false },
		{ "port a { buffer 0 { size = 32K } }", "port a { buffer 0 { size = 64K } }",
		  false },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct config a = loaded(cases[i].a, "");
		struct config b = loaded("", cases[i].b);

		if (config_same_sections(&a, &b) != cases[i].same)
			fail_msg("case %zu", i);
		config_clear(&a);
		config_clear(&b);
	}
}

RUN_TESTS(CASE(reach_takes_the_addresses_of_other_hosts),
	  CASE(only_the_packaged_file_gives_way_and_only_to_a_drop_in_that_sets_the_port_up),
	  CASE(policies_differ_by_what_they_say_and_not_by_how),
	  CASE(a_file_reads_the_same_however_it_was_saved),
	  CASE(the_traps_in_libconfuse_are_all_errors_on_their_true_line),
	  CASE(a_mistake_names_its_cause_and_the_likely_fix),
	  CASE(later_keys_and_lists_replace_earlier_ones), CASE(which_links_a_section_takes))
