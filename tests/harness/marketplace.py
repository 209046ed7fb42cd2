"""Stand-ins for GitHub's own actions. Each does its work locally, and prints what the real one
prints."""

import zipfile

from .history import git

GIT = "[command]/usr/bin/git"


def group(title, *lines):
    return f"##[group]{title}", *lines, "##[endgroup]"


def checkout(step):
    job, inputs = step.job, step.inputs
    repository = inputs["repository"]
    clone = job.repositories[repository]
    own = job.commit if repository == job.repository else "HEAD"
    commit = git(clone, "rev-parse", f"{inputs.get('ref') or own}^{{commit}}")
    tree = job.workspace / inputs.get("path", "")
    folders = inputs.get("sparse-checkout", "").split()

    git(job.workspace, "init", "--quiet", tree)
    objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (tree / ".git/objects/info/alternates").write_text(objects + "\n")
    git(tree, "sparse-checkout", *(("set", *folders) if folders else ("disable",)))
    git(tree, "checkout", "--quiet", "--force", commit)

    # Only a checkout that names no ref takes the one that started the run.
    fetched = target = commit
    if commit == job.commit and not inputs.get("ref"):
        target = job.ref.replace("refs/heads/", "refs/origin/").replace("refs/", "refs/remotes/", 1)
        fetched = f"+{commit}:{target}"
    fetch = "-c protocol.version=2 fetch --no-tags --prune --no-recurse-submodules --depth=1"
    job.say(
        f"Syncing repository: {repository}",
        *group("Getting Git version info", f"Working directory is '{tree}'"),
        *group("Fetching the repository", f"{GIT} {fetch} origin {fetched}"),
        *group(
            "Checking out the ref",
            f"{GIT} checkout --progress --force {target}",
            git(tree, "log", "-1", "--format=HEAD is now at %h %s"),
        ),
        f"{GIT} log -1 --format=%H",
        commit,
    )


def upload_artifact(step):
    """The zip holds the files from their common folder down, and lies in the workspace."""
    job, name = step.job, step.inputs["name"]
    path = job.workspace / step.inputs["path"]
    root, files = (path, sorted(path.rglob("*"))) if path.is_dir() else (path.parent, [path])
    job.artifacts[name] = job.workspace / f"{name}.zip"
    with zipfile.ZipFile(job.artifacts[name], "w") as artifact:
        for file in files:
            artifact.write(file, file.relative_to(root))
    job.say(f"Artifact {name} has been successfully uploaded!")


def download_artifact(step):
    job = step.job
    target = job.workspace / step.inputs.get("path", "")
    with zipfile.ZipFile(job.artifacts[step.inputs["name"]]) as artifact:
        artifact.extractall(target)
    job.say(
        f"Starting download of artifact to: {target}", "Artifact download completed successfully."
    )


ACTIONS = {
    "actions/checkout": checkout,
    "actions/upload-artifact": upload_artifact,
    "actions/download-artifact": download_artifact,
}
# The runner prints the defaults of an action's inputs too.
DEFAULT_INPUTS = {
    "actions/checkout": {
        "repository": "${{ github.repository }}",
        "token": "${{ github.token }}",
        "fetch-depth": 1,
        "submodules": False,
    },
}
