"""The metrics, the alerts and the dashboard, judged by promtool and a real Prometheus on loopback."""
import contextlib
import http.client
import json
import re
import subprocess
import time
import urllib.parse

import pytest

import frames as f
from harness import ROOT, becomes, run, until

ALERTS = ROOT / "conf/prometheus/alerts.yml"
DASHBOARD = ROOT / "conf/grafana/dashboard.json"
LISTENER, PROMETHEUS = "127.0.0.1:9841", "127.0.0.1:9090"
POLICY = f'metrics-listen = "{LISTENER}"\nport "h0" {{ profile = roce-training }}'
UNWILLING = POLICY.replace("profile", "willing = false  profile")
NEEDS_A_NIC = re.compile(r"dcbxd_(nic_|paus|discards_|received_bytes_|sent_bytes_|cnp_|ecn_|rdma_|pcie_|crc_"
                         r"|fec_|link_speed|link_flaps)")


def get(address, path):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=30)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def api(path, **parameters):
    status, body = get(PROMETHEUS, f"/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
    assert status == 200, f"{parameters}: {body}"
    return json.loads(body)["data"]


def query(expression):
    return api("query", query=expression)["result"]


def values(expression):
    return [float(series["value"][1]) for series in query(expression)]


def metric_names(text):
    """Not those of recording rules, which have colons."""
    return set(re.findall(r"(?<!:)\bdcbxd_\w+", text))


def alert_names():
    return set(re.findall(r"- alert: (\w+)", ALERTS.read_text()))


def substituted(expression):
    for variable, value in {"$instance": LISTENER, "$port": "h0", "$__rate_interval": "1m"}.items():
        expression = expression.replace(variable, value)
    return expression


@pytest.fixture
def host(switch, daemon):
    made = daemon(POLICY)
    switch.offer(*f.roce_offer())
    becomes(made.state, "agreed")
    return made


@pytest.fixture
def prometheus(host, folder, cleanup):
    """Scrapes `host`, and evaluates the shipped rules."""
    config, log = folder / "prometheus.yml", folder / "prometheus.log"
    config.write_text(json.dumps({
        "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
        "rule_files": [str(ALERTS)],
        "scrape_configs": [{"job_name": "dcbxd", "static_configs": [{"targets": [LISTENER]}]}]}))
    process = subprocess.Popen(
        ["prometheus", f"--config.file={config}", f"--storage.tsdb.path={folder / 'tsdb'}",
         f"--web.listen-address={PROMETHEUS}"], stderr=cleanup.enter_context(log.open("w")))
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)

    def ready():
        assert process.poll() is None, log.read_text()
        with contextlib.suppress(ConnectionError):
            return get(PROMETHEUS, "/-/ready")[0] == 200
    until(ready)
    becomes(lambda: values("up"), [1])


@pytest.mark.parametrize("name", [
    b"leaf1", b'x"} 1\ndcbxd_forged{a="\\', b"\xff\xc0\x80\0\x1b[2J\r", b"\\" * 255, "é".encode() * 127],
    ids=["plain", "syntax", "binary", "backslashes", "long"])
def test_promtool_accepts_both_outputs_whatever_the_peer_is_called(switch, daemon, name):
    host = daemon(POLICY)
    switch.say(f.lldp(f.name(name), *f.roce_offer(), port='swp"1\\\n'))
    becomes(host.state, "agreed")
    status, served = get(LISTENER, "/metrics")
    assert status == 200
    for text in (host.ctl("metrics").stdout, served):
        checked = run("promtool", "check", "metrics", input=text)
        assert checked.stdout + checked.stderr == ""
        names = re.findall(r"^\w+", text, re.M)
        assert names.count("dcbxd_peer_info") == 1 and "dcbxd_forged" not in names


def test_every_alert_is_shown_firing_and_silent():
    cases = ALERTS.with_name("alerts_test.yml")
    assert "SUCCESS" in run("promtool", "check", "rules", "--lint-fatal", ALERTS).stdout
    assert "SUCCESS" in run("promtool", "test", "rules", cases).stdout
    firing = re.findall(r"alertname: (\w+)\n.*\n *exp_alerts:\n", cases.read_text())
    silent = re.findall(r"alertname: (\w+),.*exp_alerts: \[\]", cases.read_text())
    assert set(firing) == set(silent) == alert_names()


def test_the_rules_the_dashboard_and_the_page_name_only_metrics_that_exist():
    exported = metric_names((ROOT / "src/report/metrics.c").read_text())
    page = (ROOT / "docs/formats.md").read_text().split("\n## ")[1]
    for path in (ALERTS, DASHBOARD):
        used = metric_names(path.read_text())
        assert used and used <= exported
    assert metric_names(page) == exported
    assert set(re.findall(r"`(Dcbxd\w+)`", (ROOT / "docs/health.md").read_text())) == alert_names()


def test_prometheus_follows_a_live_daemon(switch, host, prometheus):
    def alerts():
        return {(a["labels"]["alertname"], a["labels"].get("id")) for a in api("alerts")["alerts"]}

    peer, = query("dcbxd_peer_info")
    assert (peer["metric"]["system_name"], peer["metric"]["port_id"]) == ("leaf1", "swp1")
    assert values('dcbxd_pfc_mask{port="h0"}') == values("dcbxd_pfc_peer_mask") == [8]
    becomes(lambda: values('job:dcbxd_setting:majority{setting="roce_dscp"}'), [26])
    becomes(alerts, set())

    host.reload(UNWILLING)
    switch.offer(*f.roce_offer(4))
    becomes(lambda: values("dcbxd_pfc_peer_mask"), [16])
    until(lambda: ("DcbxdErrorFinding", "pfc-mismatch") in alerts())

    host.stop()
    becomes(alerts, {("DcbxdDown", None)})
    assert {rule["health"] for group in api("rules")["groups"] for rule in group["rules"]} == {"ok"}


def test_every_query_of_the_dashboard_runs(switch, host, prometheus):
    dashboard = json.loads(DASHBOARD.read_text())
    # The table of findings needs one, and a rate needs two samples.
    host.reload(UNWILLING)
    switch.offer(*f.roce_offer(4))
    until(lambda: query("count_over_time(dcbxd_finding[1m]) > 1"))

    choices = {}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            choices[variable["name"]] = api(f"label/{label}/values", **{"match[]": substituted(series)})
    assert choices == {"instance": [LISTENER], "port": ["h0"]}

    for panel in (p for p in dashboard["panels"] if p["type"] != "row"):
        assert panel["datasource"]["uid"] == "${datasource}" and panel["targets"]
        for target in panel["targets"]:
            expression, now = substituted(target["expr"]), time.time()
            found = query(expression) if target.get("instant") else \
                api("query_range", query=expression, start=int(now) - 60, end=now + 1, step=1)["result"]
            assert bool(found) != bool(NEEDS_A_NIC.search(expression)), expression
            for label in re.findall(r"{{(\w+)}}", target.get("legendFormat", "")):
                assert all(label in series["metric"] for series in found), expression
