"""A path inside one of CI's trees leads into ours."""

from blackbox.small_jobs import WITH_ADAPTER, recipe_of
from harness.projects import BUILD, CONFIGURE, CTEST, SCRIPT
from harness.user import differences


def test_paths_inside_cis_trees_lead_into_ours(user, project):
    lists = WITH_ADAPTER["CMakeLists.txt"] + (
        "include(${SETTINGS_SCRIPT})\nset_target_properties(adapter PROPERTIES PREFIX other)\n"
    )
    files = WITH_ADAPTER | {
        "CMakeLists.txt": lists,
        "settings.cmake": "",
        "include/answer.h": "#define ANSWER 41\n",
        "adapter.c": "#include <answer.h>\nint answer = ANSWER;\n",
    }
    steps = (
        "mkdir src/downloaded build && cd build\ncmake ../src -DCMAKE_C_FLAGS=-I$PWD/../src/include"
        " -DSETTINGS_SCRIPT=$PWD/../src/settings.cmake -DSDK_DIR=../src/downloaded -DX_DIR=/opt/x",
        f"{BUILD} --target adapter t",
        "cd build\nADAPTER=$PWD/otheradapter.so ctest --output-on-failure",
    )
    command = project(files, steps=steps)
    result = user.json(*command, status=1)
    assert differences(result)["dropped"]["ci"] == "-DX_DIR"
    assert differences(result)["options"]["ci"] == "-DSDK_DIR={source}/downloaded"
    user.run(*command, "--env", "ADAPTER={source}/otheradapter.so", status=0)
    user.run(*command, "--env", "ADAPTER={build}/./otheradapter.so", status=1)


def test_a_search_path_goes_before_this_machines(user, project):
    lists = SCRIPT + "file(COPY tool DESTINATION tools FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE)\n"
    files = {"CMakeLists.txt": lists, "tool": "echo FAIL: tool | cat; exit 1", "t.sh": "tool"}
    steps = (CONFIGURE, f"export PATH=$PWD/build/tools:/opt/bin:$PATH\n{CTEST}")
    assert user.json(*project(files, steps=steps), status=1)["match"] == "signature"
    assert recipe_of(user)["environment"] == {"PATH": "{build}/tools"}


def test_an_object_whose_name_holds_cis_path(user, project):
    files = {
        "sub/CMakeLists.txt": "project(p C)\nadd_library(l ../a/x.c ../b/x.c)\n",
        "a/x.c": "int a;\n",
        "b/x.c": "int b = absent;\n",
    }
    steps = ("cmake -GNinja -S src/sub -B build", BUILD)
    command = project(files, {"b/x.c": "int b;\n"}, steps)
    assert "/src/b/x.c.o" in user.json(*command, status=1)["tests"][0]["test"]
    user.run(*command, "--rev", "changed", status=0)
