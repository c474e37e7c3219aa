AM_CPPFLAGS = -I$(top_srcdir)/src -I$(top_srcdir)/tests/unit -include autoconf.h \
	-DDEFAULT_CONFIG='"$(sysconfdir)/dcbxd.conf"' \
	-DDEFAULT_SOCKET='"$(runstatedir)/dcbxd/dcbxd.sock"' \
	-DDEFAULT_STATE_DIR='"$(runstatedir)/dcbxd"' \
	-DDEFAULT_PERSIST_DIR='"$(localstatedir)/lib/dcbxd"' \
	$(EVENT_CFLAGS) $(NL_CFLAGS) $(CONFUSE_CFLAGS) $(JANSSON_CFLAGS) $(CAPNG_CFLAGS) \
	$(SECCOMP_CFLAGS) $(PCAP_CFLAGS) $(ZLIB_CFLAGS) $(YAML_CFLAGS) $(CMOCKA_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARN_CFLAGS) $(HARDEN_CFLAGS) $(SANITIZE_FLAGS)
AM_LDFLAGS = $(HARDEN_LDFLAGS)
ARFLAGS = cr

EXTRA_DIST = COPYING bootstrap pcaps .ci .dockerignore .clang-format .clang-tidy .flake8 \
	src/tools/import/.clang-tidy
CLEANFILES =

include src/Makefile.am
include man/Makefile.am
include conf/Makefile.am
include tests/Makefile.am

# Automake also copies the build folder of the same name as a folder in EXTRA_DIST.
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
	rm -f $(distdir)/tests/layers/*.log $(distdir)/tests/layers/*.trs

# For clang-tidy, quoted for one more shell.
.PHONY: print-compile-flags
print-compile-flags:
	@printf "'%s' " -I$(abs_top_srcdir)/src -I$(abs_top_srcdir)/tests/unit -I$(abs_top_builddir) -std=c11 $(AM_CPPFLAGS)
