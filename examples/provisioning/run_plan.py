"""Runs a plan of `toscalog plan --format bpmn` on SpiffWorkflow, and posts each task to a service connector.

    pip install -r examples/provisioning/requirements.txt
    toscalog plan examples/placement/wordpress.yaml -o wordpress.bpmn
    python examples/provisioning/run_plan.py wordpress.bpmn --connector URL

The connector gets one POST for each node, with the task as JSON, and answers with 2xx once the node is provisioned.
After a failure no further task starts. Exit status: 0 all provisioned, 1 a task failed, 2 the plan cannot be run.
"""

import argparse
import json
import sys
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from http import HTTPStatus
from pathlib import Path
from typing import Any

import requests
from lxml import etree
from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser, BpmnValidator
from SpiffWorkflow.bpmn.parser.node_parser import DEFAULT_NSMAP
from SpiffWorkflow.bpmn.parser.task_parsers import GatewayParser
from SpiffWorkflow.bpmn.parser.util import full_tag
from SpiffWorkflow.bpmn.parser.ValidationException import ValidationException
from SpiffWorkflow.bpmn.specs.defaults import ParallelGateway
from SpiffWorkflow.task import Task

NAMESPACES = {**DEFAULT_NSMAP, "toscalog": "urn:toscalog:plan"}

Payload = dict[str, Any]


class LazyGateway(ParallelGateway):  # type: ignore[misc]
    """Looks beyond itself only once it fires.

    SpiffWorkflow would unfold every path through the process at the start, and their number can be exponential.
    """

    def _predict(self, my_task: Task, *_arguments: object, **_options: object) -> None:
        pass

    def _run_hook(self, my_task: Task) -> object:
        super()._predict(my_task, mask=TaskState.NOT_FINISHED_MASK)
        return super()._run_hook(my_task)


class PlanParser(BpmnParser):  # type: ignore[misc]
    OVERRIDE_PARSER_CLASSES = {full_tag("parallelGateway"): (GatewayParser, LazyGateway)}  # noqa: RUF012


def load(path: Path) -> tuple[BpmnWorkflow, dict[str, Payload]]:
    """The process, checked against BPMN's XML schemas, and what each service task carries, by its id."""
    document = etree.fromstring(path.read_bytes()).getroottree()
    parser = PlanParser(validator=BpmnValidator())
    parser.add_bpmn_xml(document, filename=str(path))
    payloads = {
        task.get("id"): json.loads(task.findtext("bpmn:extensionElements/toscalog:task", "", NAMESPACES))
        for task in document.iterfind(".//bpmn:serviceTask", NAMESPACES)
    }
    # SpiffWorkflow follows a chain of tasks by recursion.
    sys.setrecursionlimit(sys.getrecursionlimit() + 20 * len(payloads))
    return BpmnWorkflow(parser.get_spec("provision")), payloads


def post(url: str, payload: Payload, timeout: float) -> str | None:
    """Has the connector provision one node. Returns what went wrong, if anything."""
    try:
        # A redirect would turn the POST into a GET, whose success says nothing about the node.
        answer = requests.post(url, json=payload, timeout=timeout, allow_redirects=False)
    except requests.RequestException as error:
        return str(error)
    if HTTPStatus.OK <= answer.status_code < HTTPStatus.MULTIPLE_CHOICES:
        return None
    return f"the connector answered {answer.status_code} {answer.text[:200]!r}"


def run(workflow: BpmnWorkflow, payloads: dict[str, Payload], url: str, jobs: int, timeout: float) -> int:
    """Posts each task as soon as the engine starts it. Returns how many nodes were not provisioned."""
    running: dict[Future[str | None], Task] = {}
    left, has_failed = len(payloads), False
    with ThreadPoolExecutor(jobs) as pool:
        while True:
            if not has_failed:
                workflow.do_engine_steps()
                waiting = [task for task in workflow.get_tasks(state=TaskState.STARTED) if task not in running.values()]
                for task in waiting[: jobs - len(running)]:
                    running[pool.submit(post, url, payloads[task.task_spec.bpmn_id], timeout)] = task
            if not running:
                return left
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                if (fault := future.result()) is None:
                    print(f"{task.task_spec.bpmn_name}: done", flush=True)
                    task.complete()
                    left -= 1
                else:
                    print(f"{task.task_spec.bpmn_name}: {fault}", file=sys.stderr)
                    has_failed = True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("plan", type=Path, help="a BPMN file that `toscalog plan` wrote")
    parser.add_argument("--connector", required=True, metavar="URL", help="where each task is posted")
    parser.add_argument("--jobs", type=int, default=32, help="how many tasks run at once (default: %(default)s)")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one task (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.jobs < 1 or not arguments.timeout > 0:
        parser.error("--jobs and --timeout must be positive")
    try:
        workflow, payloads = load(arguments.plan)
    except (OSError, ValueError, etree.LxmlError, ValidationException) as error:
        print(f"cannot run {arguments.plan} as a plan of toscalog: {error}", file=sys.stderr)
        return 2
    left = run(workflow, payloads, arguments.connector, arguments.jobs, arguments.timeout)
    if left or not workflow.is_completed():
        print(f"{left} of {len(payloads)} nodes were not provisioned", file=sys.stderr)
        return 1
    print(f"{len(payloads)} nodes provisioned")
    return 0


if __name__ == "__main__":
    sys.exit(main())
