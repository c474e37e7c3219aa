# Each program is built from the .c file of its name.
UNIT_TESTS = \
	tests/unit/config/test_config \
	tests/unit/core/drivers/test_drivers \
	tests/unit/core/findings/test_faults \
	tests/unit/core/findings/test_findings \
	tests/unit/core/findings/test_marks \
	tests/unit/core/findings/test_routes \
	tests/unit/core/host/test_gate_simulation \
	tests/unit/core/host/test_host \
	tests/unit/core/model/test_items \
	tests/unit/core/protocol/test_cee \
	tests/unit/core/protocol/test_grace \
	tests/unit/core/protocol/test_lldp \
	tests/unit/core/protocol/test_negotiate \
	tests/unit/core/protocol/test_roce \
	tests/unit/core/protocol/test_without_pfc \
	tests/unit/core/reconcile/test_gate \
	tests/unit/core/reconcile/test_held_move \
	tests/unit/core/reconcile/test_pace \
	tests/unit/core/reconcile/test_properties \
	tests/unit/core/reconcile/test_use \
	tests/unit/core/test_restart \
	tests/unit/core/test_sharing \
	tests/unit/core/test_simulation \
	tests/unit/dcbxd/common/test_access \
	tests/unit/dcbxd/engine/test_sandbox \
	tests/unit/dcbxd/ipc/test_outbox \
	tests/unit/record/test_nic_json \
	tests/unit/record/test_roster_file \
	tests/unit/wire/test_wire

if HAVE_CMOCKA
check_PROGRAMS = $(UNIT_TESTS)
check_LIBRARIES = tests/libbench.a
tests_libbench_a_SOURCES = \
	tests/unit/support/bench.c \
	tests/unit/support/bench.h \
	tests/unit/support/card.c \
	tests/unit/support/card.h \
	tests/unit/support/card_bnxt.c \
	tests/unit/support/card_ice.c \
	tests/unit/support/card_mlx5.c \
	tests/unit/support/job_rules.c \
	tests/unit/support/rules.c \
	tests/unit/support/stories.c \
	tests/unit/support/stories.h \
	tests/unit/support/troubles.c \
	tests/unit/support/unit.h \
	tests/unit/support/world.c \
	tests/unit/support/world.h
LDADD = tests/libbench.a $(DAEMON_LIBS) $(CMOCKA_LIBS)
else
check-local:
	@echo '*** THE UNIT TESTS DID NOT RUN: cmocka is missing. ***'; test -z "$$CI"
endif
