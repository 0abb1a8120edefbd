"""A stand-in for a Kubernetes cluster, which runs the pods of packaging/kubernetes as they are written.

It does the kubelet's part (commands, variables, volumes, probes, SIGTERM) and that of cluster DNS. It keeps no
resource limits. Everything is in network namespaces of its own, which the test enters too.
"""

import copy
import ctypes
import hashlib
import http.client
import itertools
import json
import os
import re
import shutil
import socket
import socketserver
import struct
import subprocess
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import yaml
from harness import BUILD, ROOT, SLOWDOWN, slow_settings, wait_until

MANIFESTS = ROOT / "packaging/kubernetes"
DOMAIN = "judge.svc.cluster.example"
GATEWAY = "10.0.0.1"
CLONE_NEWNET = 0x40000000
DOCKERFILE = (ROOT / "packaging/container/Dockerfile").read_text()
# A container's mounts, without an image: the host's files, but for those that it would write to.
MOUNTS = """
mount -t tmpfs - /mnt && cp -ax /dev/. /mnt && mount --no-mtab --move /mnt /dev
mount --bind "$1" /etc/resolv.conf && shift
for folder in /mnt /run /var/lib; do mount -t tmpfs -o mode=755 - $folder; done
while [ "$1" != -- ]; do mkdir -p "$2" && mount --bind -o "$3" "$1" "$2" && shift 3; done
shift && exec "$@"
"""


def read_objects(folder):
    """By kind and name. Of Kustomize, it knows only `resources` and `configMapGenerator`."""
    plan = yaml.safe_load((folder / "kustomization.yaml").read_text())
    objects = [each for name in plan["resources"] for each in yaml.safe_load_all((folder / name).read_text())]
    for generator in plan.get("configMapGenerator", []):
        data = {name: (folder / name).read_text() for name in generator.get("files", [])}
        for name in generator.get("envs", []):
            data |= re.findall(r"^(\w+)=(.*)", (folder / name).read_text(), re.MULTILINE)
        objects.append({"kind": "ConfigMap", "metadata": {"name": generator["name"]}, "data": data})
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


def project(folder, files, mode):
    """Writes a Secret or ConfigMap as the kubelet does: each file is a link through a link that it swaps."""
    version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
    version.chmod(0o755)
    for name, text in files.items():
        (version / name).write_text(text)
        (version / name).chmod(mode)
    earlier = (folder / "..data").resolve()
    (folder / "..next").symlink_to(version.name)
    (folder / "..next").replace(folder / "..data")
    for link in folder.glob("[!.]*"):
        if link.name not in files:
            link.unlink()
    for name in files.keys() - os.listdir(folder):
        (folder / name).symlink_to(f"..data/{name}")
    if earlier.name != "..data":
        shutil.rmtree(earlier)


def ip(*commands, namespace=None):
    enter = ["nsenter", f"--net={namespace}"] if namespace else []
    subprocess.run([*enter, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


@contextmanager
def new_network():
    """Moves this thread, and all that it starts, to a new network namespace."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as earlier:
        assert libc.unshare(CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())
        try:
            ip("link set lo up")
            yield
        finally:
            assert libc.setns(earlier.fileno(), CLONE_NEWNET) == 0


class Resolver(socketserver.BaseRequestHandler):
    def handle(self):
        query, channel = self.request
        labels, at = [], 12
        while size := query[at]:
            labels.append(query[at + 1 : at + 1 + size].decode())
            at += 1 + size
        addresses = self.server.look_up(".".join(labels))
        header = query[:2] + struct.pack("!5H", 0x8180 if addresses else 0x8183, 1, len(addresses), 0, 0)
        records = [struct.pack("!3HIH", 0xC00C, 1, 1, 30, 4) + socket.inet_aton(each) for each in addresses]
        channel.sendto(header + query[12 : at + 5] + b"".join(records), self.client_address)


def uid_base_for(home):
    """Real pods have the same home, and so the same workers' uid, which the volume of problems needs."""
    digest = hashlib.blake2b(f"{home}/run".encode(), digest_size=16).digest()
    return 1_900_100_000 - int.from_bytes(digest[:2], "big") % 65535


class Processes:
    """Runs a container's command on the host's files, with this build and the image's scripts."""

    def __init__(self, folder):
        self.programs = folder / "bin"
        self.programs.mkdir()
        (self.programs / "squashbox").symlink_to(BUILD / "squashbox")
        for source, name in re.findall(r"^COPY (\S+) /usr/local/bin/(\S+)", DOCKERFILE, re.MULTILINE):
            shutil.copy(ROOT / source, self.programs / name)

    def command(self, pod, container, env, mounts):
        image_env = re.search(r"^ENV (.*)", DOCKERFILE, re.MULTILINE)[1].split()
        entrypoint = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
        security = container["securityContext"]
        privileges = [f"--reuid={security.get('runAsUser', 0)}", f"--regid={security.get('runAsGroup', 0)}"]
        if not security.get("privileged"):
            added = "".join(f",+{name.lower()}" for name in security["capabilities"].get("add", []))
            privileges += ["--no-new-privs", f"--bounding-set=-all{added}", "--inh-caps=-all"]
        own_env = [f"PATH={self.programs}:/usr/sbin:/usr/bin", "TINI_SUBREAPER=1", "ASAN_OPTIONS=detect_leaks=0"]
        # Here the pods share a cgroup, in which a pool names its own after its home. So each gets a second path.
        if "home" in pod.volumes:
            mounts = [*mounts, (pod.volumes["home"], f"/run/{pod.folder.name}", "rw")]
            image_env.append(f"SQUASHBOX_HOME=/run/{pod.folder.name}")
            image_env.append(f"SQUASHBOX_UID_BASE={uid_base_for(f'/run/{pod.folder.name}')}")
        return [
            *("nsenter", f"--net={pod.network}", "unshare", "--mount", "sh", "-ec", MOUNTS, "sh"),
            *(pod.cluster.resolv_conf, *itertools.chain(*mounts), "--"),
            *("setpriv", "--clear-groups", *privileges, "env", "--ignore-environment", *own_env, *image_env, *env),
            *entrypoint,
            *container["args"],
        ]


class Pod:
    def __init__(self, cluster, name, template, address):
        self.cluster, self.name, self.address = cluster, name, address
        self.labels, self.spec = template["metadata"]["labels"], template["spec"]
        self.folder = Path(tempfile.mkdtemp(prefix=name, dir=cluster.folder))
        self.folder.chmod(0o755)
        self.volumes = {volume["name"]: self.make_volume(volume) for volume in self.spec["volumes"]}
        self.processes, self.ready = [], False
        self.network = self.connect()

    def connect(self):
        """The router stays in the test's own namespace, where a Client reaches it."""
        with ExitStack() as inside:
            if self.address != GATEWAY:
                inside.enter_context(new_network())
            namespace = self.cluster.resources.enter_context(open("/proc/thread-self/ns/net"))
        path = f"/proc/{os.getpid()}/fd/{namespace.fileno()}"
        if self.address != GATEWAY:
            link = "pod" + self.address.split(".")[-1]
            ip(f"link add {link} up type veth peer name eth0 netns {path}", f"route add {self.address} dev {link}")
            ip(f"address add {self.address}/24 dev eth0", "link set eth0 up", namespace=path)
        return path

    def make_volume(self, volume):
        if "persistentVolumeClaim" in volume:
            return self.cluster.claims[volume["persistentVolumeClaim"]["claimName"]]
        folder = self.folder / volume["name"]
        folder.mkdir()
        folder.chmod(0o777)
        self.refresh(volume)
        return folder

    def refresh(self, volume):
        folder = self.folder / volume["name"]
        if secret := volume.get("secret"):
            project(folder, self.cluster.secrets[secret["secretName"]], secret.get("defaultMode", 0o644))
        elif "configMap" in volume:
            project(folder, self.cluster.objects["ConfigMap", volume["configMap"]["name"]]["data"], 0o644)

    def environment(self, container):
        env = {}
        for source in container.get("envFrom", []):
            env |= self.cluster.objects["ConfigMap", source["configMapRef"]["name"]]["data"]
        for each in container.get("env", []):
            fields = {"metadata.name": self.name}
            env[each["name"]] = each["value"] if "value" in each else fields[each["valueFrom"]["fieldRef"]["fieldPath"]]
        return [f"{name}={value}" for name, value in (env | self.cluster.env).items()]

    def launch(self, container):
        mounts = [
            (self.volumes[mount["name"]], mount["mountPath"], "ro" if mount.get("readOnly") else "rw")
            for mount in container["volumeMounts"]
        ]
        command = self.cluster.runtime.command(self, container, self.environment(container), mounts)
        with open(self.folder / f"{container['name']}.log", "ab") as log:
            return subprocess.Popen([*map(str, command)], stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/")

    def start(self):
        for container in self.spec.get("initContainers", []):
            assert self.launch(container).wait() == 0, self.log()
        self.processes = [self.launch(container) for container in self.spec["containers"]]
        return self

    def await_ready(self):
        def started():
            assert [process.poll() for process in self.processes] == [None] * len(self.processes), self.log()
            return self.probe("startupProbe") and self.probe("readinessProbe")

        self.ready = wait_until(started, f"{self.name} to be ready", seconds=180)
        return self

    def get(self, port_name, path, headers=None):
        ports = {port["name"]: port["containerPort"] for port in self.spec["containers"][0]["ports"]}
        with closing(http.client.HTTPConnection(self.address, ports[port_name], timeout=60)) as connection:
            connection.request("GET", path, headers=headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def probe(self, kind):
        probe = self.spec["containers"][0].get(kind)
        try:
            return not probe or 200 <= self.get(probe["httpGet"]["port"], probe["httpGet"]["path"])[0] < 400
        except (OSError, http.client.HTTPException):
            return False

    def terminate(self):
        self.ready = False
        for process in self.processes:
            process.terminate()

    def wait(self):
        """Gives the containers' exit statuses, and takes the pod out of the cluster."""
        statuses = [process.wait(180 * SLOWDOWN) for process in self.processes]
        self.cluster.pods.remove(self)
        if self.address != GATEWAY:  # Its address now leads to silence, not to a refusal.
            ip("address flush dev eth0", namespace=self.network)
        print(self.name, self.log())  # for a test that fails
        return statuses

    def log(self):
        return "".join(path.read_text(errors="replace") for path in self.folder.glob("*.log"))


class Cluster:
    """`env` is added to every container's. While `stale_pods` is a list, DNS names those as ready."""

    def __init__(self, folder, runtime, secrets, **env):
        self.folder, self.runtime, self.secrets = folder, runtime, secrets
        self.env = {f"SQUASHBOX_{name.upper()}": value for name, value in slow_settings().items()} | env
        self.objects = read_objects(MANIFESTS / "base")
        self.claims = {name: folder / name for kind, name in self.objects if kind == "PersistentVolumeClaim"}
        for claim in self.claims.values():
            claim.mkdir()
        self.resolv_conf = folder / "resolv.conf"
        self.resolv_conf.write_text(f"search {DOMAIN} svc.cluster.example\nnameserver {GATEWAY}\noptions ndots:5\n")
        self.pods, self.stale_pods, self.numbers = [], None, itertools.count(2)

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(new_network())
            ip(f"address add {GATEWAY}/32 dev lo")
            dns = stack.enter_context(socketserver.UDPServer((GATEWAY, 53), Resolver))
            dns.look_up = self.look_up
            threading.Thread(target=dns.serve_forever, args=[0.05], daemon=True).start()
            stack.callback(dns.shutdown)
            self.resources = stack.pop_all()
        return self

    def __exit__(self, *_):
        with self.resources:
            for pod in self.pods:
                pod.terminate()
            for pod in list(self.pods):
                pod.wait()

    def look_up(self, name):
        """The addresses of a headless Service, or of one pod of the StatefulSet that it governs."""
        pod_name, _, service_name = name.removesuffix("." + DOMAIN).rpartition(".")
        service = self.objects.get(("Service", service_name), {}).get("spec", {})
        governing = self.objects["StatefulSet", "squashbox"]["spec"]["serviceName"]
        if service.get("clusterIP") != "None" or not name.endswith(DOMAIN) or (pod_name and service_name != governing):
            return []
        ready = self.stale_pods or [pod for pod in self.pods if pod.ready]
        return [
            pod.address
            for pod in (self.pods if service.get("publishNotReadyAddresses") else ready)
            if service["selector"].items() <= pod.labels.items() and pod_name in ("", pod.name)
        ]

    def start_pod(self, name, template, address=None):
        pod = Pod(self, name, template, address or f"10.0.0.{next(self.numbers)}")
        self.pods.append(pod)
        return pod.start()

    def start_replica(self, number):
        """Its claims are made the first time, and are kept for the next pod of that number."""
        name, spec = f"squashbox-{number}", copy.deepcopy(self.objects["StatefulSet", "squashbox"]["spec"])
        for volume in (template["metadata"]["name"] for template in spec["volumeClaimTemplates"]):
            claim = f"{volume}-{name}"
            self.claims.setdefault(claim, self.folder / claim).mkdir(exist_ok=True)
            spec["template"]["spec"]["volumes"].append({"name": volume, "persistentVolumeClaim": {"claimName": claim}})
        return self.start_pod(name, spec["template"])

    def start_router(self):
        return self.start_pod("router", self.objects["Deployment", "squashbox-router"]["spec"]["template"], GATEWAY)

    def update_secret(self, name, files):
        self.secrets[name] = files
        for pod in self.pods:
            for volume in pod.spec["volumes"]:
                pod.refresh(volume)
