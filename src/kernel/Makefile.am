libkernel_a_SOURCES = \
	src/kernel/addresses.c src/kernel/addresses.h \
	src/kernel/clock.h \
	src/kernel/dcbnl.c src/kernel/dcbnl.h \
	src/kernel/device.c src/kernel/device.h \
	src/kernel/ethtool.c src/kernel/ethtool.h \
	src/kernel/files.c src/kernel/files.h \
	src/kernel/functions.c src/kernel/functions.h \
	src/kernel/gids.c src/kernel/gids.h \
	src/kernel/hotplug.c src/kernel/hotplug.h \
	src/kernel/knobs.c src/kernel/knobs.h \
	src/kernel/links.c src/kernel/links.h \
	src/kernel/netlink.c src/kernel/netlink.h \
	src/kernel/nic_io.c src/kernel/nic_io.h \
	src/kernel/packet.c src/kernel/packet.h \
	src/kernel/path.c src/kernel/path.h \
	src/kernel/rdma.c src/kernel/rdma.h \
	src/kernel/rdma_cm.c src/kernel/rdma_cm.h \
	src/kernel/routes.c src/kernel/routes.h \
	src/kernel/statistics.c src/kernel/statistics.h \
	src/kernel/survey.c src/kernel/survey.h \
	src/kernel/users.c src/kernel/users.h \
	src/kernel/vendor_script.c src/kernel/vendor_script.h \
	src/kernel/vlans.c src/kernel/vlans.h
