/* The file that lists a host's ports. */
#include "record/roster_file.h"
#include "report/json.h"
#include "support/bench.h"
#include "support/unit.h"

static const struct machine machine = { 7, 9 };

static struct known_port lent_port(void)
{
	struct known_port port = { { .name = "a%41\xff\"\\",
				     .driver = "mlx5_core",
				     .bus = "0000:5e:00.1",
				     .mac = { { 0, 0, 0x5e, 0, 0x53, 2 } },
				     .kind = LINK_FUNCTION,
				     .has_roce = true },
				   "bond0",
				   .lent = true,
				   .roce = json_pack("{si s[i] ss}", "dscp", 26, "dscps", 26,
						     "rdma_device", "a\\x1b") };

	port.faults.fault[FAULT_DISCARDS] = (struct raised_fault){ 12, 1700000000000, 8 };
	finding_set_put(&port.errors, FINDING_MTU_MISMATCH, true);
	return port;
}

/* Takes the port's JSON over. */
static const char *read_back(struct known_port port, struct machine reader,
			     struct known_ports *read)
{
	json_t *json = roster_to_json(json_pack("[o]", known_port_to_json(&port)), machine);
	char *text = json_dumps(json, 0);
	const char *problem = roster_parse(bytes_of_string(text), reader, read);

	free(text);
	json_decref(json);
	json_decref(port.roce);
	return problem;
}

TEST(a_port_reads_back_whatever_its_name)
{
	struct known_ports read;

	assert_null(read_back(lent_port(), machine, &read));
	assert_int_equal(read.count, 1);
	assert_string_equal(read.port->link.name, "a%41\xff\"\\");
	assert_string_equal(read.port->link.driver, "mlx5_core");
	assert_string_equal(read.port->link.bus, "0000:5e:00.1");
	assert_string_equal(read.port->bond, "bond0");
	assert_text(describe_mac(read.port->link.mac), "00:00:5e:00:53:02");
	assert_int_equal(read.port->link.kind, LINK_FUNCTION);
	assert_true(read.port->link.has_roce && !read.port->link.can_dcb && read.port->lent);
	assert_int_equal(read.port->faults.fault[FAULT_DISCARDS].at, 1700000000000);
	assert_text(describe_finding_set(read.port->errors), "{mtu-mismatch}");
	assert_int_equal(json_integer_value(json_object_get(read.port->roce, "dscp")), 26);
	known_ports_clear(&read);
}

TEST(what_a_running_port_says_of_roce_reads_back)
{
	struct bench *b = bench_up("mlx5_core", "profile = roce  willing = false");
	struct known_port port = lent_port();
	struct known_ports read;

	json_decref(port.roce);
	port.roce = report_roce(VIEW(b));
	assert_null(read_back(port, machine, &read));
	known_ports_clear(&read);
	bench_free(b);
}

TEST(only_the_port_and_its_faults_outlive_a_reboot)
{
	struct known_ports read;

	assert_null(read_back(lent_port(), (struct machine){ 7, 10 }, &read));
	assert_int_equal(read.port->faults.fault[FAULT_DISCARDS].count, 12);
	assert_true(finding_set_empty(&read.port->errors));
	assert_null(read.port->roce);
	known_ports_clear(&read);
}

TEST(text_that_would_reach_a_terminal_is_refused)
{
	struct known_port port = lent_port();
	struct known_ports read;

	json_object_set_new(port.roce, "rdma_device", json_string("\033[2J"));
	assert_contains(read_back(port, machine, &read), "out of range");
	assert_int_equal(read.count, 0);
}

RUN_TESTS(CASE(a_port_reads_back_whatever_its_name),
	  CASE(what_a_running_port_says_of_roce_reads_back),
	  CASE(only_the_port_and_its_faults_outlive_a_reboot),
	  CASE(text_that_would_reach_a_terminal_is_refused))
