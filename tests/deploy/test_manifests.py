"""The manifests against the schemas, and the wiring between them that no schema sees."""

from urllib.parse import urlsplit

import pytest

from rollseal import __version__
from rollseal.config import SETTING_NAMES
from tests.deploy.tools import OVERLAYS, SHARES_THE_IMAGE, installed, objects, only, render, run

pytestmark = SHARES_THE_IMAGE
each_overlay = pytest.mark.parametrize("overlay", OVERLAYS)


def pods(overlay):
    workloads = objects(overlay, "Deployment", "StatefulSet")
    return {workload["metadata"]["name"]: workload["spec"]["template"] for workload in workloads}


def container(pod):
    (single,) = pod["spec"]["containers"]
    return single


def ports(pod):
    return {port["name"]: port["containerPort"] for port in container(pod)["ports"]}


def selected(overlay, labels):
    return [
        name
        for name, pod in pods(overlay).items()
        if labels.items() <= pod["metadata"]["labels"].items()
    ]


def permits(overlay, direction, pod, peer, port):
    """Whether the network policies let `pod` hear from, or call, `peer` (None: any outsider).

    A peer is one of our pods, or another namespace.
    """

    def matches(selector, name):
        if "namespaceSelector" in selector:
            (names,) = selector["namespaceSelector"]["matchExpressions"]
            assert (names["key"], names["operator"]) == ("kubernetes.io/metadata.name", "In")
            return name in names["values"]
        return name in selected(overlay, selector["podSelector"]["matchLabels"])

    policies = [
        policy["spec"]
        for policy in objects(overlay, "NetworkPolicy")
        if matches(policy["spec"], pod) and direction.title() in policy["spec"]["policyTypes"]
    ]
    side = {"ingress": "from", "egress": "to"}[direction]
    return not policies or any(
        port in [opened["port"] for opened in rule["ports"]]
        and (side not in rule or any(matches(selector, peer) for selector in rule[side]))
        for policy in policies
        for rule in policy.get(direction, ())
    )


@each_overlay
@pytest.mark.parametrize("version", ["1.30", "1.37"])
def test_every_object_passes_strict_validation(overlay, version, tmp_path):
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text(render(overlay))
    output = run(installed("bin/kubernetes-validate"), "--strict", "-k", version, manifest)
    # A kind that it has no schema for is only a warning.
    assert output.count(" passed ") == len(render(overlay).split("\n---\n"))


@each_overlay
def test_each_selector_finds_its_own_pods(overlay):
    for item in objects(overlay, "Deployment", "StatefulSet", "PodDisruptionBudget"):
        labels = item["spec"]["selector"]["matchLabels"]
        assert selected(overlay, labels) == [item["metadata"]["name"]]
    for service in objects(overlay, "Service"):
        assert selected(overlay, service["spec"]["selector"]) == [service["metadata"]["name"]]


@each_overlay
def test_services_and_probes_use_ports_that_the_pods_have(overlay):
    for service in objects(overlay, "Service"):
        (port,) = service["spec"]["ports"]
        assert port["targetPort"] in ports(pods(overlay)[service["metadata"]["name"]])
    rollseal = container(pods(overlay)["rollseal"])
    listening = int(rollseal["args"][rollseal["args"].index("--port") + 1])
    for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
        assert ports(pods(overlay)["rollseal"])[rollseal[probe]["httpGet"]["port"]] == listening


@each_overlay
def test_the_ingress_leads_from_the_issuers_address_to_the_service(overlay):
    ingress = only(overlay, "Ingress")["spec"]
    (rule,) = ingress["rules"]
    issuer = urlsplit(only(overlay, "ConfigMap")["data"]["ROLLSEAL_ISSUER"])
    assert ingress["tls"][0]["hosts"] == [rule["host"]] == [issuer.hostname]
    offered = [
        {"name": service["metadata"]["name"], "port": {"name": port["name"]}}
        for service in objects(overlay, "Service")
        for port in service["spec"]["ports"]
    ]
    assert all(path["backend"]["service"] in offered for path in rule["http"]["paths"])


@each_overlay
def test_the_autoscaler_alone_sets_the_replicas(overlay):
    deployment = only(overlay, "Deployment")
    autoscaler = only(overlay, "HorizontalPodAutoscaler")["spec"]
    assert autoscaler["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
    assert "replicas" not in deployment["spec"]
    assert "cpu" in container(pods(overlay)["rollseal"])["resources"]["requests"]
    budget = only(overlay, "PodDisruptionBudget")["spec"]
    assert autoscaler["minReplicas"] > budget["maxUnavailable"]


@each_overlay
def test_every_setting_is_one_that_the_service_reads(overlay):
    pod, settings = pods(overlay)["rollseal"], only(overlay, "ConfigMap")
    assert container(pod)["envFrom"] == [{"configMapRef": {"name": settings["metadata"]["name"]}}]
    names = {*settings["data"], *(variable["name"] for variable in container(pod)["env"])}
    assert "ROLLSEAL_REDIS_URL" in names
    assert names <= set(SETTING_NAMES)
    assert pod["spec"]["enableServiceLinks"] is False


def test_the_image_tag_is_the_packages_version():
    assert container(pods("k8s")["rollseal"])["image"].endswith(f"/rollseal:{__version__}")


def test_an_update_keeps_every_pod_until_its_successor_serves_and_lets_it_drain():
    assert only("k8s", "Deployment")["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    pod = pods("k8s")["rollseal"]
    pause = container(pod)["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert pod["spec"]["terminationGracePeriodSeconds"] > pause + 20


@each_overlay
def test_rollseal_hears_only_proxies_and_calls_only_dns_and_its_redis(overlay):
    redis = urlsplit(only(overlay, "ConfigMap")["data"]["ROLLSEAL_REDIS_URL"])
    port = ports(pods(overlay)["rollseal"])["http"]
    assert permits(overlay, "ingress", "rollseal", "traefik", port)
    assert not permits(overlay, "ingress", "rollseal", "default", port)
    assert not permits(overlay, "ingress", "rollseal", None, port)
    assert permits(overlay, "egress", "rollseal", redis.hostname, redis.port)
    assert permits(overlay, "egress", "rollseal", None, 53)
    assert not permits(overlay, "egress", "rollseal", None, 443)


def test_the_shipped_redis_hears_from_rollseal_alone():
    port = ports(pods("k8s")["redis"])["redis"]
    assert permits("k8s", "ingress", "redis", "rollseal", port)
    assert not permits("k8s", "ingress", "redis", None, port)
    assert not permits("k8s", "egress", "redis", None, port)


def test_the_overlay_for_an_existing_redis_starts_none():
    assert list(pods("k8s/external-redis")) == ["rollseal"]
