libdaemon_a_SOURCES += \
	src/dcbxd/privileged/lost_routes.c src/dcbxd/privileged/lost_routes.h \
	src/dcbxd/privileged/nic_process.c src/dcbxd/privileged/nic_process.h \
	src/dcbxd/privileged/policy_opener.c src/dcbxd/privileged/policy_opener.h \
	src/dcbxd/privileged/policy_watch.c src/dcbxd/privileged/policy_watch.h \
	src/dcbxd/privileged/readings.c \
	src/dcbxd/privileged/requests.c \
	src/dcbxd/privileged/roster_store.c src/dcbxd/privileged/roster_store.h \
	src/dcbxd/privileged/route_watch.c \
	src/dcbxd/privileged/state_store.c \
	src/dcbxd/privileged/watch.c
