"""What a cell asks of clusters of other shapes than the one that test_cluster.py starts."""

import json

import pytest

LARGE = "64 256000 infinite all*"


@pytest.mark.parametrize(
    "partitions, options, variables, asked",
    [
        (LARGE, [], {}, (16, "32768M", 190)),
        (LARGE, ["--from", "artifact"], {}, (2, "4096M", 40)),
        (LARGE, ["--jobs", "40", "--repeat", "30", "--timeout", "60"], {}, (40, "81920M", 120)),
        (LARGE, [], {"SBATCH_TIMELIMIT": "5", "SBATCH_MEM_PER_CPU": "1G"}, (16, None, None)),
        (f"{LARGE}\n1 1000 5:00 debug", [], {}, (16, "32768M", 190)),
        ("64 256000 2:30:00 all*\n8 256000 2:30:00 all*", [], {}, (8, "16384M", 150)),
        ("64 8000 1-00:00:00 small", ["--partition", "small"], {}, (3, "6144M", 840)),
        ("4 1 infinite all*", [], {}, (4, None, 640)),
    ],
)
def test_a_job_asks_for_what_it_needs_and_can_have(
    user, home, partitions, options, variables, asked
):
    user.write("bin/sinfo", f"#!/bin/sh\necho '{partitions}'\n").chmod(0o755)
    user.write("bin/sbatch", '#!/bin/sh\nprintf "%s\\n" "$@" >asked\nexit 1\n').chmod(0o755)
    user.run(
        *("matrix", user.recipe(), "--slurm", "--device", "opencl:cpu", "--yes", *options),
        env=variables | {"PATH": f"{home}/bin:/usr/bin"},
        status=None,
    )
    given = dict(word.partition("=")[::2] for word in (home / "asked").read_text().splitlines())
    cores, memory, minutes = asked
    assert given["--cpus-per-task"] == str(cores)
    assert given.get("--mem") == memory
    assert given.get("--time") == (minutes and str(minutes))
    with open(given["--input"]) as request:
        assert json.load(request)["overrides"]["jobs"] == cores
