#!/usr/bin/env python3
"""Holds `toscalog export` to a real API server. No pods are run, and no controller either.

Needs Linux, micromamba, openssl, a debug build of toscalog (or its path in TOSCALOG), and the CRDs under
$TOSCALOG_SHARED/schemas.
"""

import json
import os
import subprocess
import unittest
from functools import cache
from pathlib import Path

from cluster import RefusedError, running

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
TOSCALOG = os.environ.get("TOSCALOG", ROOT / "target/debug/toscalog")
WORDPRESS = ROOT / "examples/wordpress-oam/service.yaml"
TARGETS = ["oam", "kubevela", "kubernetes"]
PAUSED = "autoscaling.keda.sh/paused"

ROUTE = ROOT / "examples/route-trait"

# The arguments of each export that is judged, and the kind that a trait of it has in OAM and elsewhere.
TEMPLATES = [
    ([WORDPRESS], "AutoScaling", "ScaledObject"),
    ([WORDPRESS, "--input", "max_replicas=9", "--input", "database_memory=1.5 GB"], "AutoScaling", "ScaledObject"),
    ([HERE / "awkward.yaml"], "AutoScaling", "ScaledObject"),
    ([ROUTE / "service.yaml", ROUTE / "route.dl"], "Route", "Ingress"),
]


def setUpModule():
    global cluster
    schemas = Path(os.environ["TOSCALOG_SHARED"]) / "schemas"
    cluster = unittest.enterModuleContext(running())
    # KubeVela defines a TraitDefinition too, and only one of the two can be installed.
    kubevela = schemas / "kubevela-v1beta1/core.oam.dev_applications.yaml"
    cluster.define(schemas / "oam-v1alpha2", schemas / "keda-v1alpha1", kubevela, HERE / "traits.yaml")


@cache
def export(*arguments):
    done = subprocess.run([TOSCALOG, "export", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def objects(text):
    """The objects of what `kubectl --output=json` prints, which may be several documents or a List."""
    found, decoder, text = [], json.JSONDecoder(), text.strip()
    while text:
        value, end = decoder.raw_decode(text)
        found += value["items"] if value["kind"] == "List" else [value]
        text = text[end:].lstrip()
    return found


def as_list(items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def dry_run(text):
    return objects(cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-o=json", "-f=-", text=text))


def merged(base, patch):
    """A JSON merge patch."""
    if not (isinstance(base, dict) and isinstance(patch, dict)):
        return patch
    return base | {key: merged(base.get(key), value) for key, value in patch.items()}


def webservice(component):
    """The Deployment that a KubeVela `webservice` stands for, with its patches applied."""
    own = dict(component["properties"])
    labels = own.pop("labels")
    container = {"name": component["name"], "image": own.pop("image"), "env": own.pop("env", [])}
    container |= {"command": own.pop("cmd", []), "args": own.pop("args", [])}
    container["resources"] = {"requests": {key: own.pop(key) for key in ["cpu", "memory"] if key in own}}
    container["ports"] = [
        {"containerPort": port["port"], "name": port["name"], "protocol": port["protocol"]}
        for port in own.pop("ports", [])
    ]
    assert not own, f"a webservice has no {list(own)}"
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    deployment = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": component["name"]},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    }
    for trait in component.get("traits", []):
        if trait["type"] == "json-merge-patch":
            deployment = merged(deployment, trait["properties"])
    return deployment


def embedded(outer):
    """The workloads and traits within objects, where the server does not look."""
    inner = []
    for own in outer:
        components = own["spec"].get("components", []) if "spec" in own else []
        if own["kind"] == "Component":
            inner.append(own["spec"]["workload"])
        elif own["kind"] == "ApplicationConfiguration":
            inner += [entry["trait"] for component in components for entry in component.get("traits", [])]
        elif own["kind"] == "Application":
            for component in components:
                is_plain = component["type"] == "k8s-objects"
                inner += component["properties"]["objects"] if is_plain else [webservice(component)]
    # A runtime names those that have no name.
    return [merged({"metadata": {"name": f"inner-{index}"}}, own) for index, own in enumerate(inner)]


def validate(text):
    """Everything that the manifests hold, as the server has accepted it."""
    outer = dry_run(text)
    inner = embedded(outer)
    return outer + (dry_run(as_list(inner)) if inner else [])


def the(kind, found, name=None):
    (own,) = [own for own in found if own["kind"] == kind and name in (None, own["metadata"]["name"])]
    return own


class Exports(unittest.TestCase):
    def test_every_export_passes_a_strict_dry_run(self):
        for target in TARGETS:
            for arguments, in_oam, elsewhere in TEMPLATES:
                with self.subTest(target=target, arguments=arguments):
                    kinds = {own["kind"] for own in validate(export(target, *arguments))}
                    inner = {"ContainerizedWorkload", in_oam} if target == "oam" else {"Deployment", elsewhere}
                    self.assertLessEqual(inner, kinds)

    def test_json_is_accepted_too(self):
        for target in TARGETS:
            self.assertTrue(validate(export(target, WORDPRESS, "--format=json")))

    def test_text_and_units_read_back(self):
        found = dry_run(export("kubernetes", HERE / "awkward.yaml"))
        container = the("Deployment", found, "front-end")["spec"]["template"]["spec"]["containers"][0]
        values = {own["name"]: own.get("value") for own in container["env"]}
        self.assertEqual([values[name] for name in ["A", "B", "C", "D", "E"]], ["on", "no", "1.10", "0755", "1:30"])
        self.assertEqual(container["resources"]["requests"], {"cpu": "250m", "memory": "2Gi"})

    def test_a_wrong_field_is_refused(self):
        for target, right, wrong in [
            ("kubernetes", "maxSurge", "maxSurplus"),
            ("kubernetes", "scaleTargetRef", "scaleTarget"),
            ("oam", "toFieldPaths", "toPaths"),
            ("oam", "containerPort", "port"),
            ("oam", "promQuery", "query"),
            ("kubevela", "dependsOn", "needs"),
            ("kubevela", "maxSurge", "maxSurplus"),
            ("kubevela", "maxReplicaCount", "mostReplicas"),
        ]:
            with self.subTest(target=target, field=wrong):
                text = export(target, WORDPRESS)
                with self.assertRaisesRegex(RefusedError, f'unknown field "[^"]*{wrong}"'):
                    validate(text.replace(f"{right}:", f"{wrong}:"))


class Applied(unittest.TestCase):
    """Each test applies manifests in a namespace of its own."""

    def enter(self, namespace):
        self.namespace = namespace
        cluster.kubectl("create", "namespace", namespace)

    def kubectl(self, *arguments, text=""):
        return cluster.kubectl("--namespace", self.namespace, *arguments, text=text)

    def live(self, text):
        found = objects(self.kubectl("get", "-o=json", "-f=-", text=text))
        return found + embedded(found)

    def state(self, target, text):
        """Whether autoscaling is paused, the rollout's batch and replicas, and the image."""
        found = self.live(text)
        if target == "oam":
            rollout = the("SimpleRollout", found)["spec"]
            image = the("Component", found, "wordpress-comp")["spec"]["workload"]["spec"]["containers"][0]["image"]
            return the("AutoScaling", found)["spec"].get("paused", False), rollout["batch"], rollout["replicas"], image
        spec = the("Deployment", found, "wordpress-comp")["spec"]
        is_paused = the("ScaledObject", found)["metadata"].get("annotations", {}).get(PAUSED) == "true"
        image = spec["template"]["spec"]["containers"][0]["image"]
        return is_paused, spec["strategy"]["rollingUpdate"]["maxSurge"], spec.get("replicas"), image

    def deploy(self, plain):
        """Makes the Deployment that an OAM runtime would, from the manifests for `kubernetes`."""
        self.kubectl("apply", "-f=-", text=json.dumps(the("Deployment", plain, "wordpress-comp")))

    def follow(self, name, is_paused):
        """Does what the object's controller would, by writing the status that it has in the end."""
        own = json.loads(self.kubectl("get", "-o=json", name))
        true = {"status": "True", "reason": "Done", "lastTransitionTime": "2021-01-01T00:00:00Z"}
        status = {"observedGeneration": own["metadata"]["generation"]}
        if own["kind"] == "Deployment":
            counts = ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"]
            status |= dict.fromkeys(counts, own["spec"]["replicas"])
        elif own["kind"] == "ScaledObject":
            status = {"conditions": [{"type": "Paused", "status": str(is_paused)}]}
        elif own["kind"] == "Application":
            status |= {"status": "running", "conditions": [{"type": "Ready"} | true]}
        else:
            status |= {"conditions": [{"type": "Synced"} | true]}
        self.kubectl("patch", name, "--subresource=status", "--type=merge", "-p", json.dumps({"status": status}))

    def wait(self, target, stage, is_paused):
        """The stage's first condition fails until the controllers have followed, and then all of them hold."""
        commands = [command[1:-1] for command in stage["wait"]]
        with self.assertRaisesRegex(RefusedError, "timed out"):
            self.kubectl(*commands[0], "--timeout=300ms")
        for command in commands:
            if target != "kubernetes" and command[-1].startswith("deployment"):
                plain = json.loads(export("kubernetes", WORDPRESS, "--workflow=progressive_delivery", "--format=json"))
                (same,) = [own for own in plain["stages"] if own["step"] == stage["step"]]
                self.deploy(same["manifests"])
            self.follow(command[-1], is_paused)
            self.kubectl(*command, "--timeout=60s")

    def test_the_stages_apply_in_order_and_read_back(self):
        old, new = "dcc-dev/wordpress-app:1.0", "dcc-dev/wordpress-app:2.0"
        # The replicas before and after. Here an autoscaler has asked for 3, and a Deployment keeps what it last had.
        counts = {"oam": (2, 2), "kubevela": (None, None), "kubernetes": (3, 5)}
        for target in TARGETS:
            first, last = counts[target]
            expected = [
                ("lock_autoscaling", "operator", (True, "50%", first, old)),
                ("config_rollout", "operator", (True, "20%", 5, old)),
                ("rolling_update", "developer", (True, "20%", 5, new)),
                ("deactivate_rollout", "operator", (True, "50%", last, new)),
                ("unlock_autoscaling", "operator", (False, "50%", last, new)),
            ]
            with self.subTest(target=target):
                self.enter(f"stages-{target}")
                start, folder = export(target, WORDPRESS), cluster.home / f"stages-{target}"
                self.kubectl("apply", "--validate=strict", "-f=-", text=start)
                if target != "kubernetes":
                    self.deploy(json.loads(export("kubernetes", WORDPRESS, "--format=json"))["items"])
                self.kubectl("scale", "deployment/wordpress-comp", "--replicas=3")
                self.kubectl("apply", "-f=-", text=start)
                self.assertEqual(self.state(target, start), (False, "50%", first, old))
                export(target, WORDPRESS, "--workflow=progressive_delivery", "-o", folder)
                stages = json.loads((folder / "stages.json").read_text())["stages"]
                for stage, (step, role, state) in zip(stages, expected, strict=True):
                    whole = (folder / stage["folder"] / "manifests.yaml").read_text()
                    validate(whole)
                    for _, *arguments, file in stage["apply"]:
                        self.kubectl(*arguments, folder / file)
                    self.assertEqual((stage["step"], stage["role"], self.state(target, whole)), (step, role, state))
                    # `diff` fails unless the cluster now is what the stage's whole manifests say.
                    self.kubectl("diff", "-f=-", text=whole)
                    self.wait(target, stage, state[0])

    def test_the_views_of_the_roles_add_up(self):
        for target in ["oam", "kubernetes"]:
            with self.subTest(target=target):
                self.enter(f"views-{target}")
                # Applying the developer's view again must leave the operator's fields alone.
                for role in ["developer", "operator", "developer"]:
                    view = export(target, WORDPRESS, "--role", role)
                    self.kubectl(
                        "apply", "--server-side", "--field-manager", role, "--validate=strict", "-f=-", text=view
                    )
                self.kubectl("diff", "--server-side", "-f=-", text=export(target, WORDPRESS))
        for role in ["developer", "operator"]:
            self.assertTrue(dry_run(export("kubevela", WORDPRESS, "--role", role)))


if __name__ == "__main__":
    try:
        unittest.main()
    finally:
        # An interrupt passes over unittest's own cleaning up.
        unittest.doModuleCleanups()
