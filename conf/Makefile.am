dist_doc_DATA = README.md CHANGELOG.md SECURITY.md CONTRIBUTING.md ARCHITECTURE.md
pagesdir = $(docdir)/docs
dist_pages_DATA = docs/try.md docs/set-up.md docs/migrating.md docs/health.md docs/change.md docs/slow-job.md \
	docs/behaviour.md docs/verdict.md docs/formats.md docs/performance.md

# Samples only: "make install" never puts a policy in place, or replaces one.
examplesdir = $(docdir)/examples
dist_examples_DATA = conf/dcbxd.conf conf/examples/follow-switch.conf conf/examples/static.conf \
	conf/examples/dual-rail.conf conf/examples/lacp-bond.conf conf/examples/vlan-pcp.conf \
	conf/examples/lab-switch.conf

prometheusdir = $(pkgdatadir)/prometheus
dist_prometheus_DATA = conf/prometheus/alerts.yml
grafanadir = $(pkgdatadir)/grafana
dist_grafana_DATA = conf/grafana/dashboard.json

healthdir = $(pkgdatadir)/health
dist_health_SCRIPTS = conf/health/slurm-health-check
dist_health_DATA = conf/health/dcbxd.nhc conf/health/node-problem-detector.json

# Their callers set PATH, or want a whole path, so the installed copies say where dcbctl is.
install-data-hook: install-health-paths
.PHONY: install-health-paths
install-health-paths:
	cd '$(DESTDIR)$(healthdir)' && sed -i -e 's|/usr/local/sbin:|$(sbindir):|' \
		-e 's|"/usr/sbin/dcbctl"|"$(sbindir)/dcbctl"|' dcbxd.nhc slurm-health-check node-problem-detector.json

ansibledir = $(pkgdatadir)/ansible
dist_ansible_DATA = conf/ansible/README.md conf/ansible/rollout.yml
roledir = $(ansibledir)/roles/dcbxd
role = conf/ansible/roles/dcbxd
roledefaultsdir = $(roledir)/defaults
dist_roledefaults_DATA = $(role)/defaults/main.yml
rolemetadir = $(roledir)/meta
dist_rolemeta_DATA = $(role)/meta/main.yml $(role)/meta/argument_specs.yml
roletasksdir = $(roledir)/tasks
dist_roletasks_DATA = $(role)/tasks/main.yml $(role)/tasks/install.yml $(role)/tasks/dry_run.yml \
	$(role)/tasks/load.yml $(role)/tasks/check.yml
rolevarsdir = $(roledir)/vars
dist_rolevars_DATA = $(role)/vars/main.yml

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = conf/completion/dcbctl.bash
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = conf/completion/_dcbctl

EXTRA_DIST += conf/demo conf/prometheus/alerts_test.yml

systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = conf/systemd/dcbxd.service conf/systemd/dcbxd-wait-online.service
sysusersdir = $(prefix)/lib/sysusers.d
dist_sysusers_DATA = conf/systemd/dcbxd.conf
EXTRA_DIST += $(systemdunit_DATA:=.in)
CLEANFILES += $(systemdunit_DATA)

# For a systemd before 244. It does nothing until it is copied into dcbxd.service.d.
dropindir = $(pkgdatadir)/systemd
dist_dropin_DATA = conf/systemd/silent-stop.conf

$(systemdunit_DATA): $(systemdunit_DATA:=.in) Makefile
	$(AM_V_GEN)$(SUBSTITUTE)

EXTRA_DIST += conf/package conf/debian conf/rpm conf/portable conf/kubernetes conf/Containerfile

# Both are built from the tarball, and land in packages/.
.PHONY: deb rpm
deb: dist
	rm -rf packages/deb && $(MKDIR_P) packages/deb
	tar -C packages/deb -xf $(distdir).tar.gz
	cd packages/deb/$(distdir) && cp -r conf/debian . && \
		env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	rm -rf packages/deb/$(distdir)

rpm: dist
	rm -rf packages/rpm
	env -u MAKEFLAGS -u MAKELEVEL rpmbuild -tb $(RPMFLAGS) \
		--define '_topdir $(abs_builddir)/packages/rpm' $(distdir).tar.gz

clean-local:
	rm -rf packages portable
