"""The harness's runner, from which every other test takes its logs."""

import re

import pytest

from harness.expressions import evaluate, expand, holds
from harness.history import git
from harness.workflow import Job, matrix_cells

CONTEXTS = {
    "inputs": {"Name": "L0_V2", "empty": "", "retention-days": "3"},
    "matrix": {"compilers": [{"c": "gcc"}, {"c": "clang"}]},
    "job": {"status": "failure"},
}


@pytest.mark.parametrize(
    "source, text",
    [
        ("inputs.name == 'l0_v2'", "true"),
        ("inputs['retention-days'] > 2.5 && inputs.retention-days", "3"),
        ("inputs.absent.deeper == ''", "true"),
        ("inputs.empty && fromJSON(inputs.empty) || 'it''s }} empty'", "it's }} empty"),
        ("!inputs.empty == true || 0", "true"),
        ("'false' && !(1 < 2)", "false"),
        ("format('-D{0}={{{1}}}', inputs.name, 2)", "-DL0_V2={2}"),
        ("join(matrix.compilers.*.c, '+')", "gcc+clang"),
        ("matrix.compilers[1].c", "clang"),
        ("contains('[llvm_spirv]', 'LLVM')", "true"),
        ("contains(fromJSON('[\"llvm_spirv\"]'), 'llvm')", "false"),
        ("startsWith(inputs.name, 'l0') && !endsWith(inputs.name, 'l0')", "true"),
        ("toJSON(inputs.name)", '"L0_V2"'),
    ],
)
def test_an_expression(source, text):
    assert expand("<${{ " + source + " }}>", CONTEXTS) == f"<{text}>"


@pytest.mark.parametrize("source", ["1 +", "(1", "'open", "contains(1 2)", ""])
def test_a_broken_expression_is_refused(source):
    with pytest.raises(ValueError):
        evaluate(source, CONTEXTS)


def test_after_a_failure_only_a_status_function_lets_a_step_run():
    conditions = [True, "inputs.name", "'always()'", "${{ !cancelled() }}", "failure()", "always()"]
    assert [holds(condition, CONTEXTS) for condition in conditions] == [False] * 3 + [True] * 3


def test_the_cells_of_a_matrix():
    matrix = {"a": [1, 2], "b": [3], "exclude": [{"a": 1}], "include": [{"c": 4}, {"a": 5}]}
    assert matrix_cells(matrix) == [{"a": 2, "b": 3, "c": 4}, {"a": 5}]


@pytest.fixture
def run(tmp_path):
    """Commits a workflow and other files, and returns its job and that job's bare log."""

    def commit_and_run(workflow, files=(), **options):
        clone = tmp_path / "clone"
        for name, text in {".github/workflows/w.yml": workflow, **dict(files)}.items():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            (clone / name).write_text(text)
        git(clone, "init", "--quiet")
        git(clone, "add", "--all")
        git(clone, "commit", "--quiet", "--message", "Add a workflow")
        job = Job(tmp_path / "work", clone, "HEAD", "w.yml", **options).run()
        return job, re.sub(r"(?m)^\ufeff?\S+Z |\x1b\[[\d;]+m", "", job.log())

    return commit_and_run


LEVELS = """
on:
  workflow_call:
    inputs:
      given: {type: string, required: true}
      static: {type: string, default: OFF}
env: {A: workflow, B: workflow, C: workflow, D: workflow}
defaults: {run: {shell: bash}}
jobs:
  test:
    name: Test
    container: image:latest
    strategy: {matrix: {cc: [gcc, clang], static: ["${{ inputs.static }}"]}}
    env: {B: job, C: job, D: job}
    defaults: {run: {working-directory: tools}}
    steps:
    - uses: actions/checkout@v4
    - id: first
      run: |
        printf 'C<<END\\ntwo\\nlines\\nEND\\n' >> $GITHUB_ENV
        echo "$PWD" >> $GITHUB_PATH
        echo word=${{ inputs.given }}=1 >> $GITHUB_OUTPUT
    - env: {D: "${{ matrix.cc }} in ${{ env.B }}"}
      shell: sh
      working-directory: .
      run: echo $A, $B, $C, $D, ${{ steps.first.outputs.word }}, $PWD, ${PATH%%:*}
"""


def test_variables_of_each_level_reach_a_step_and_its_header(run):
    options = {"inputs": {"given": "x"}, "matrix": {"cc": "clang"}, "caller": "Linux"}
    job, log = run(LEVELS, {"tools/file": ""}, **options)
    assert f"/w.yml@refs/heads/sycl ({job.commit})\n##[group] Inputs\n  given: x\n" in log
    assert "Complete job name: Linux / Test (clang, OFF)\n" in log
    assert "shell: bash --noprofile --norc -e -o pipefail {0}\n" in log
    assert log.endswith(
        "shell: sh -e {0}\nenv:\n  A: workflow\n  B: job\n  C: two\nlines\n  D: clang in job\n"
        "##[endgroup]\n"
        "workflow, job, two lines, clang in job, x=1, /__w/llvm/llvm, /__w/llvm/llvm/tools\n"
        "Post job cleanup.\n"
    )
    assert "Z   C: two\nlines\n" in job.log()


ACTION = """
inputs:
  mode: {default: full}
  unset: {}
outputs:
  outcome: {value: "${{ steps.lit.outcome }}"}
runs:
  using: composite
  steps:
  - {id: lit, continue-on-error: true, shell: bash, run: "exit 3"}
  - shell: bash
    run: echo "::group::${{ inputs.mode }} $OUTER"
  - {if: "steps.lit.outcome != 'success'", shell: bash, run: "exit 1"}
  - {shell: bash, run: echo unreached}
"""
CALLS_ACTION = """
on: push
jobs:
  test:
    steps:
    - uses: actions/checkout@v4
      with: {sparse-checkout: action}
    - {id: action, uses: ./action, env: {OUTER: outer}}
    - run: echo unreached
    - if: failure()
      run: echo ${{ steps.action.outputs.outcome }} "[$OUTER]" * $PWD
"""


def test_a_composite_action_goes_on_after_an_excused_error(run):
    job, log = run(CALLS_ACTION, {"action/action.yml": ACTION, "other/file": ""})
    assert not job.passed and "unreached" not in log and "Uses:" not in log
    assert "##[group]Run ./action\nwith:\n  mode: full\nenv:\n" in log
    assert re.findall(r"exit code (\d)", log) == ["3", "1"]
    assert "\n##[group]full outer\n" in log
    assert "\nfailure [] action /home/runner/work/llvm/llvm\n" in log


STOOD_IN = """
on: pull_request
jobs:
  test:
    steps:
    - uses: actions/checkout@v4
    - uses: actions/setup-python@v6
    - {name: Download, run: "exit 9"}
    - uses: actions/upload-artifact@v4
      with: {name: kit, path: kit.txt}
    - uses: actions/download-artifact@v4
      with: {name: kit, path: again}
    - run: cat again/kit.txt
"""


def test_stand_ins_keep_the_steps_own_header(run):
    stand_ins = {"actions/setup-python": "", "Download": "echo local > kit.txt"}
    job, log = run(STOOD_IN, stand_ins=stand_ins, ref="refs/pull/7/merge")
    assert job.passed and "##[group]Run exit 9\n" in log and "\nlocal\n" in log
    assert f"+{job.commit}:refs/remotes/pull/7/merge\n" in log


def test_an_action_of_others_is_never_run(run):
    with pytest.raises(AssertionError, match="setup-python@v6 needs a stand-in"):
        run(STOOD_IN)
