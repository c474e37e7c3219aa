# tests/README.md describes the layers.
include tests/unit/Makefile.am

# Each holds the arguments for run-layer. The longest come first, for make -j.
# Keep these two out of conditions. Automake may copy a conditional value into TESTS, and then a
# command line cannot override it.
VM_LAYERS = tests/layers/vm-1.layer tests/layers/vm-2.layer tests/layers/lockdown.layer
HOST_LAYERS = tests/layers/netns-1.layer tests/layers/netns-2.layer tests/layers/replay.layer
if SANITIZERS
# Emulation makes the sanitizers slow, so they watch only the tests that reach most of the kernel's interfaces.
FULL_LAYERS = tests/layers/sanitized-vm.layer tests/layers/sanitized-offers.layer \
	tests/layers/slow-netns.layer tests/layers/slow-replay.layer
else
FULL_LAYERS = tests/layers/packages.layer tests/layers/drivers-6.12.layer tests/layers/slow-vm.layer \
	tests/layers/slow-netns.layer tests/layers/slow-replay.layer tests/layers/mutations.layer \
	tests/layers/gate.layer tests/layers/hosts-1.layer tests/layers/hosts-2.layer tests/layers/portable.layer
endif

TESTS = $(VM_LAYERS) $(HOST_LAYERS) $(check_PROGRAMS)
TEST_EXTENSIONS = .layer
LAYER_LOG_COMPILER = $(SHELL) -c 'exec $(top_srcdir)/tests/run-layer $$(cat "$$0")'

.PHONY: check-quick check-full
check-quick:
	GATE_RUNS=100 SIMULATION_RUNS=100 IMPORT_SCRIPTS=20 \
		$(MAKE) $(AM_MAKEFLAGS) check VM_LAYERS= HOST_LAYERS=tests/layers/replay.layer

# What "make check" leaves out.
check-full:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(FULL_LAYERS)'

if FUZZERS
noinst_PROGRAMS = fuzz-frames fuzz-import fuzz-message fuzz-policy fuzz-request fuzz-state
noinst_LIBRARIES += tests/libfuzz.a
tests_libfuzz_a_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
FUZZ_LIBS = tests/libfuzz.a libtools.a $(DAEMON_LIBS)
fuzz_frames_SOURCES = tests/fuzz/frames.c
fuzz_frames_LDADD = $(FUZZ_LIBS)
fuzz_frames_LDFLAGS = -fsanitize=fuzzer
fuzz_import_SOURCES = tests/fuzz/import.c
fuzz_import_LDADD = libtools.a $(DCBX_LIBS) $(YAML_LIBS)
fuzz_import_LDFLAGS = -fsanitize=fuzzer
fuzz_message_SOURCES = tests/fuzz/message.c
fuzz_message_LDADD = $(FUZZ_LIBS)
fuzz_message_LDFLAGS = -fsanitize=fuzzer
fuzz_policy_SOURCES = tests/fuzz/policy.c
fuzz_policy_LDADD = $(FUZZ_LIBS)
fuzz_policy_LDFLAGS = -fsanitize=fuzzer
fuzz_request_SOURCES = tests/fuzz/request.c
fuzz_request_LDADD = $(FUZZ_LIBS)
fuzz_request_LDFLAGS = -fsanitize=fuzzer
fuzz_state_SOURCES = tests/fuzz/state.c
fuzz_state_LDADD = $(FUZZ_LIBS)
fuzz_state_LDFLAGS = -fsanitize=fuzzer
endif

# A benchmark and no test: docs/performance.md.
.PHONY: bench
bench: all
	$(top_srcdir)/tests/bench/run $(abs_top_builddir) $(MEASURES)

# Each builds the whole project again, and the second needs conda-forge.
.PHONY: check-install check-kubernetes
check-install: all
	$(MAKE) deb
	$(MAKE) rpm RPMFLAGS='--nodeps --nocheck'
	$(top_srcdir)/tests/install/run $(abs_top_builddir) $(distdir)

check-kubernetes: all dist
	$(top_srcdir)/tests/kubernetes/run $(abs_top_builddir) $(distdir)

EXTRA_DIST += tests/README.md tests/install tests/kubernetes tests/portable tests/released tests/systems
EXTRA_DIST += tests/bench tests/unit/break_rules.py tests/fuzz/run tests/fuzz/seeds.py tests/fuzz/state.json tests/summarise tests/conftest.py tests/pytest.ini tests/run-layer tests/imports tests/layers tests/lib tests/rig \
	tests/replay tests/netns tests/vm
