# A systemd before 244, such as EL8's, lacks RestartKillSignal=. A restart then sends LLDP's
# shutdown frame, unless every stop is silent.
%if 0%{?rhel} == 8
%bcond_without silent_stop
%else
%bcond_with silent_stop
%endif

Name:           dcbxd
Version:        0.3.0
Release:        1%{?dist}
Summary:        DCBX agent for lossless Ethernet and RoCE
License:        MIT
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make
BuildRequires:  pkgconfig(cmocka) pkgconfig(jansson) pkgconfig(libcap-ng) pkgconfig(libconfuse) >= 3.3
BuildRequires:  pkgconfig(libevent_core) pkgconfig(libnl-genl-3.0) pkgconfig(libpcap) pkgconfig(libseccomp)
BuildRequires:  pkgconfig(yaml-0.1) pkgconfig(zlib)
%if %{without silent_stop}
Conflicts:      systemd < 244
%endif

%description
dcbxd negotiates priority flow control, bandwidth shares and application
priorities with the switch over LLDP, checks the offer against local policy,
and programs the NIC. dcbctl shows every value with its reason, says what is
wrong and how to fix it, and replays captures.

As installed, the service only listens and reports.

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install
install -D -m 644 conf/package/dcbxd.conf %{buildroot}%{_sysconfdir}/dcbxd.conf
%if %{with silent_stop}
install -D -m 644 -t %{buildroot}%{_prefix}/lib/systemd/system/dcbxd.service.d conf/systemd/silent-stop.conf
%endif

# The other layers need namespaces and a VM.
%check
%make_build check VM_LAYERS= HOST_LAYERS=

# Not the systemd macros: their presets would leave the service off.
%post
systemd-sysusers dcbxd.conf || :
if [ "$1" -eq 1 ]; then
    systemctl --no-reload enable dcbxd.service || :
fi
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    if [ "$1" -eq 1 ]; then
        systemctl start dcbxd.service || :
    elif %{_sbindir}/dcbxd --check-config >/dev/null; then
        # The switch does not notice a restart, as it would a stop and a start.
        systemctl try-restart dcbxd.service || :
    else
        echo "dcbxd was not restarted. Mend its policy, and run: systemctl restart dcbxd" >&2
    fi
fi

%preun
if [ "$1" -eq 0 ]; then
    systemctl --no-reload disable --now dcbxd.service || :
fi

%postun
if [ "$1" -eq 0 ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%files
%license COPYING
%config(noreplace) %{_sysconfdir}/dcbxd.conf
%{_sbindir}/dcbxd
%{_sbindir}/dcbctl
%{_prefix}/lib/systemd/system/dcbxd.service
%if %{with silent_stop}
%{_prefix}/lib/systemd/system/dcbxd.service.d
%endif
%{_prefix}/lib/systemd/system/dcbxd-wait-online.service
%{_prefix}/lib/sysusers.d/dcbxd.conf
%{_datadir}/bash-completion/completions/dcbctl.bash
%{_datadir}/zsh/site-functions/_dcbctl
%{_datadir}/dcbxd
%{_docdir}/%{name}
%{_mandir}/man5/dcbxd.conf.5*
%{_mandir}/man8/dcbxd.8*
%{_mandir}/man8/dcbctl.8*
