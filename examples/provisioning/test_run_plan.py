"""Runs plans on SpiffWorkflow against a connector on loopback. TOSCALOG names the binary."""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser, BpmnValidator

from connector import Connector

HERE = Path(__file__).parent
WORDPRESS = HERE.parent / "placement" / "wordpress.yaml"
AWKWARD = [
    "my server",
    'say "hi"',
    "it's",
    "a<b>&c",
    "größe 数据库 🚀",
    "]]>",
    "1st",
    "two\nlines",
    "\x07\uffff",
    "End",
]


def random_needs(rng, size):
    names = [f"n{number}" for number in rng.sample(range(size), size)]
    return {name: rng.sample(names[:at], min(at, rng.randrange(4))) for at, name in enumerate(names)}


class Plans(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.bpmn = self.folder / "plan.bpmn"

    def plan(self, template, *options):
        subprocess.run([os.environ["TOSCALOG"], "plan", template, "-o", self.bpmn, *options], check=True)

    def plan_needs(self, needs):
        nodes = {
            name: {"type": "Compute", "requirements": [{"dependency": target} for target in targets]}
            for name, targets in needs.items()
        }
        template = {
            "tosca_definitions_version": "tosca_simple_yaml_1_3",
            "topology_template": {"node_templates": nodes},
        }
        text = json.dumps(template, ensure_ascii=False).replace("\uffff", "\\uffff")
        (self.folder / "main.yaml").write_text(text, encoding="utf-8")
        self.plan(self.folder / "main.yaml")

    def run_plan(self, work=lambda task: True):
        """The finished process, the tasks by node, and when each started and ended."""
        tasks, events = {}, []

        def provision(task):
            tasks[task["node"]] = task
            events.append(("start", task["node"]))
            succeeded = work(task)
            events.append(("end", task["node"]))
            return succeeded

        with Connector(0, provision) as connector:
            threading.Thread(target=connector.serve_forever, args=[0.01]).start()
            try:
                command = [sys.executable, HERE / "run_plan.py", self.bpmn, "--connector", connector.url]
                environment = {**os.environ, "no_proxy": "127.0.0.1", "PYTHONUTF8": "1"}
                run = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment, check=False)
            finally:
                connector.shutdown()
        return run, tasks, events

    def assert_runs_in_order(self, needs, work=lambda task: True):
        run, tasks, events = self.run_plan(work)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        self.assertCountEqual([node for event, node in events if event == "start"], needs)
        for node, targets in needs.items():
            for target in targets:
                self.assertLess(events.index(("end", target)), events.index(("start", node)))
        return tasks

    def test_wordpress_runs_its_two_stacks_side_by_side(self):
        needs = {
            "wordpress": ["apache", "wordpress_db"],
            "apache": ["web_server"],
            "wordpress_db": ["mysql"],
            "mysql": ["db_server"],
            "web_server": [],
            "db_server": [],
        }
        places = [{"node": node, "context": "private", "pool": "rack", "provider": None} for node in needs]
        (self.folder / "places.json").write_text(json.dumps({"nodes": places, "unplaced": []}))
        self.plan(WORDPRESS, "--placement", self.folder / "places.json")
        database = threading.Event()

        def work(task):
            if task["node"] == "wordpress_db":
                database.set()
            return task["node"] != "web_server" or database.wait(60)

        mysql = self.assert_runs_in_order(needs, work)["mysql"]
        carried = [mysql[key] for key in ("kind", "type", "properties", "context", "pool")]
        self.assertEqual(carried, ["package", "tosca.nodes.DBMS.MySQL", {"port": 3306}, "private", "rack"])

    def test_random_plans_run_in_order(self):
        for seed, size in enumerate([0, 1, 8, 20, 60]):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                needs = random_needs(rng, size)
                pauses = {node: rng.random() / 100 for node in needs}
                self.plan_needs(needs)
                self.assert_runs_in_order(needs, lambda task, pauses=pauses: time.sleep(pauses[task["node"]]) is None)

    def test_a_plan_with_very_many_paths_runs(self):
        needs = {f"{side}{at}": [f"a{at - 1}", f"b{at - 1}"] if at else [] for at in range(30) for side in "ab"}
        self.plan_needs(needs)
        self.assert_runs_in_order(needs)

    def test_the_plain_engine_starts_just_the_nodes_whose_dependencies_are_done(self):
        for seed in range(20):
            rng = random.Random(seed)
            needs = random_needs(rng, 10)
            self.plan_needs(needs)
            parser = BpmnParser(validator=BpmnValidator())
            parser.add_bpmn_file(str(self.bpmn))
            workflow, done = BpmnWorkflow(parser.get_spec("provision")), set()
            for _ in needs:
                workflow.do_engine_steps()
                started = workflow.get_tasks(state=TaskState.STARTED)
                nodes = [task.task_spec.bpmn_name.removeprefix("create ") for task in started]
                self.assertCountEqual(nodes, [n for n in needs if n not in done and done >= set(needs[n])], seed)
                chosen = rng.randrange(len(nodes))
                started[chosen].complete()
                done.add(nodes[chosen])
            workflow.do_engine_steps()
            self.assertTrue(workflow.is_completed(), seed)

    def test_awkward_names_give_valid_bpmn_and_arrive_unchanged(self):
        needs = {name: AWKWARD[max(at - 3, 0) : max(at - 1, 0)] for at, name in enumerate(AWKWARD)}
        self.plan_needs(needs)
        self.assert_runs_in_order(needs)

    def test_nothing_that_depends_on_a_failed_task_starts(self):
        self.plan(WORDPRESS)
        run, tasks, _ = self.run_plan(lambda task: task["node"] != "mysql")
        self.assertEqual(run.returncode, 1)
        self.assertIn("deploy mysql: the connector answered 500", run.stderr)
        self.assertFalse({"wordpress_db", "wordpress"} & set(tasks))

    def test_a_file_that_breaks_the_schemas_is_not_run(self):
        self.plan(WORDPRESS)
        self.bpmn.write_text(self.bpmn.read_text().replace('isExecutable="true"', 'isExecutable="yes"'))
        run, tasks, _ = self.run_plan()
        self.assertEqual((run.returncode, tasks), (2, {}))
        self.assertIn("isExecutable", run.stderr)
