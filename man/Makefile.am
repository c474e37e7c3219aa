man_MANS = man/dcbxd.8 man/dcbctl.8 man/dcbxd.conf.5
EXTRA_DIST += $(man_MANS:=.in)
CLEANFILES += $(man_MANS)

SUBSTITUTE = $(MKDIR_P) $(@D) && $(SED) -e 's|@sysconfdir[@]|$(sysconfdir)|g' \
	-e 's|@localstatedir[@]|$(localstatedir)|g' \
	-e 's|@runstatedir[@]|$(runstatedir)|g' -e 's|@sbindir[@]|$(sbindir)|g' \
	-e 's|@docdir[@]|$(docdir)|g' $(srcdir)/$@.in >$@

$(man_MANS): $(man_MANS:=.in) Makefile
	$(AM_V_GEN)$(SUBSTITUTE)
