"""packaging/kubernetes against a real API server and its controllers, from conda-forge. No kubelet runs the pods."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from cluster import MANIFESTS, new_network
from harness import BUILD, wait_until
from images import run, run_unchecked
from sites import listens, make_certificate, replace

pytestmark = pytest.mark.slow

API_SERVER = """kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --secure-port=6443
    --advertise-address=192.0.2.1 --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/24
    --tls-cert-file=certificate.pem --tls-private-key-file=key.pem --token-auth-file=tokens.csv
    --authorization-mode=RBAC --allow-privileged --service-account-issuer=https://127.0.0.1
    --service-account-key-file=certificate.pem --service-account-signing-key-file=key.pem"""
CONTROLLERS = """kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false
    --controllers=statefulset,deployment,replicaset,job,serviceaccount,endpointslice,garbagecollector"""


@pytest.fixture(scope="module")
def programs():
    prefix = Path(os.environ.get("SQUASHBOX_TEST_KUBERNETES") or BUILD / "kubernetes")
    if not (prefix / "bin/kube-apiserver").exists():
        if not shutil.which("micromamba"):
            pytest.skip("micromamba is not installed, and the Kubernetes programs come from conda-forge")
        packages = ["kubernetes-server", "kubernetes-client", "etcd"]
        run("micromamba", "create", "--yes", "--prefix", prefix, "--channel=conda-forge", *packages)
    return prefix / "bin"


@pytest.fixture(scope="module")
def kubectl(programs, tmp_path_factory):
    """The command, for a control plane on the loopback of a network namespace of its own."""
    folder = tmp_path_factory.mktemp("kubernetes")
    certificate, _ = make_certificate(folder)
    (folder / "tokens.csv").write_text("test,test,test,system:masters\n")
    command = [programs / "kubectl", f"--kubeconfig={folder}/kubeconfig", f"--cache-dir={folder}/cache"]
    for arguments in (
        ["set-cluster", "test", "--server=https://127.0.0.1:6443", f"--certificate-authority={certificate}"],
        ["set-credentials", "test", "--token=test"],
        ["set-context", "test", "--cluster=test", "--user=test", "--namespace=squashbox"],
        ["use-context", "test"],
    ):
        run(*command, "config", *arguments)
    with new_network(), ExitStack() as stack:

        def start(line):
            name, *options = line.split()
            process = stack.enter_context(subprocess.Popen([programs / name, *options], cwd=folder, env={}))
            stack.callback(process.kill)
            return process

        start("etcd --listen-client-urls=http://127.0.0.1:2379 --advertise-client-urls=http://127.0.0.1:2379")
        server = start(API_SERVER)
        wait_until(lambda: server.poll() is not None or listens(6443), "the API server to listen")
        assert server.poll() is None
        wait_until(
            lambda: run_unchecked(*command, "get", "--raw=/readyz").stdout == "ok", "the API server", seconds=180
        )
        start(CONTROLLERS)
        run(*command, "create", "namespace", "squashbox")
        yield command


@pytest.fixture(scope="module")
def applied(kubectl):
    run(*kubectl, "apply", "--validate=strict", "--warnings-as-errors", "--kustomize", MANIFESTS)
    run(*kubectl, "create", "job", "languages", "--from=cronjob/squashbox-install")
    wait_until(lambda: len(listed(kubectl, "pods")) == 5, "the controllers to make the pods")


def listed(kubectl, kind, *options):
    return json.loads(run(*kubectl, "get", kind, "--output=json", *options))["items"]


def test_the_pods_are_admitted_and_find_their_config_maps(kubectl, applied):
    maps = {each["metadata"]["name"] for each in listed(kubectl, "configmaps")}
    for pod in listed(kubectl, "pods"):
        containers = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
        assert {each["image"] for each in containers} == {"registry.example.com/squashbox:latest"}
        assert {source["configMapRef"]["name"] for each in containers for source in each.get("envFrom", [])} <= maps
        assert {volume["configMap"]["name"] for volume in pod["spec"]["volumes"] if "configMap" in volume} <= maps


def test_a_pod_that_is_not_ready_keeps_its_name_but_gets_no_jobs(kubectl, applied, tmp_path):
    def create(kind, name, **fields):
        path = tmp_path / "object.json"
        path.write_text(json.dumps({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}))
        run(*kubectl, "create", "--filename", path)

    def published(service):
        slices = listed(kubectl, "endpointslices", f"--selector=kubernetes.io/service-name={service}")
        endpoints = [endpoint for each in slices for endpoint in each["endpoints"] or []]
        return {each.get("hostname", each["addresses"][0]) for each in endpoints if each["conditions"]["ready"]}

    # What the scheduler and a kubelet would report.
    create("Node", "node")
    for number, ready in enumerate(["True", "False"]):
        create("Binding", f"squashbox-{number}", target={"kind": "Node", "name": "node"})
        address = f"10.0.0.{number + 2}"
        status = {"podIP": address, "podIPs": [{"ip": address}], "conditions": [{"type": "Ready", "status": ready}]}
        patch = json.dumps({"status": {"phase": "Running", **status}})
        run(*kubectl, "patch", "pod", f"squashbox-{number}", "--subresource=status", "--patch", patch)
    wait_until(lambda: published("squashbox-pods") == {"squashbox-0", "squashbox-1"}, "both names")
    wait_until(lambda: published("squashbox-ready") == {"10.0.0.2"}, "the ready pod alone")


def test_the_autoscaler_is_accepted_and_owns_the_number_of_replicas(kubectl, applied, tmp_path):
    plan = shutil.copytree(MANIFESTS, tmp_path / "manifests") / "kustomization.yaml"
    plan.write_text(replace(plan.read_text(), "# components:\n#   - autoscaling", "components:\n  - autoscaling"))
    objects = {each["kind"]: each for each in yaml.safe_load_all(run(*kubectl, "kustomize", plan.parent))}
    assert "replicas" not in objects["StatefulSet"]["spec"]
    assert objects["PodMonitor"]["metadata"]["namespace"] == "squashbox"  # Its schema is the Prometheus Operator's.
    (tmp_path / "autoscaler.json").write_text(json.dumps(objects["HorizontalPodAutoscaler"]))
    run(*kubectl, "apply", "--validate=strict", "--warnings-as-errors", "--filename", tmp_path / "autoscaler.json")


def test_each_pod_has_a_claim_that_outlives_it(kubectl, applied):
    claims = {each["metadata"]["name"]: each["metadata"] for each in listed(kubectl, "persistentvolumeclaims")}
    assert not any(claims[f"store-squashbox-{number}"].get("ownerReferences") for number in (0, 1))


def test_a_pool_that_has_no_store_is_upgraded_as_the_manual_says(kubectl, applied, tmp_path):
    def has_store():
        pods = listed(kubectl, "pods", "--selector=app.kubernetes.io/component=pool")
        return [any(volume["name"] == "store" for volume in pod["spec"]["volumes"]) for pod in pods]

    (earlier,) = (
        each for each in yaml.safe_load_all(run(*kubectl, "kustomize", MANIFESTS)) if each["kind"] == "StatefulSet"
    )
    del earlier["spec"]["volumeClaimTemplates"]
    assert earlier["spec"]["template"]["spec"]["containers"][0]["volumeMounts"].pop()["name"] == "store"
    (tmp_path / "earlier.json").write_text(json.dumps(earlier))
    run(*kubectl, "delete", "statefulset", "squashbox")
    run(*kubectl, "delete", "pod", "squashbox-0", "squashbox-1", "--force", "--ignore-not-found")
    run(*kubectl, "apply", "--filename", tmp_path / "earlier.json")
    wait_until(lambda: has_store() == [False, False], "the earlier pods")

    assert "Forbidden" in run_unchecked(*kubectl, "apply", "--kustomize", MANIFESTS).stdout
    run(*kubectl, "delete", "statefulset", "squashbox", "--cascade=orphan")
    run(*kubectl, "apply", "--kustomize", MANIFESTS)
    assert has_store() == [False, False]
    for number, expected in (0, [True, False]), (1, [True, True]):
        run(*kubectl, "delete", "pod", f"squashbox-{number}", "--wait=false")
        wait_until(lambda expected=expected: has_store() == expected, "the pod to be made again")
