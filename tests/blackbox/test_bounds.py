"""Tests that never end or never stop printing, and directories with awkward names."""


def test_a_relative_cache_works_and_one_with_a_space_is_refused_by_name(user, home):
    recipe = user.recipe("range.cpp")
    places = {"XDG_CACHE_HOME": "near/../cache", "XDG_STATE_HOME": "my state"}
    result = user.json("replay", recipe, "--repeat", "2", env=places, status=1)
    assert result["directory"].startswith(f"{home}/my state/") and result["match"] == "signature"
    (home / "my cache").mkdir()
    (home / "linked").symlink_to("my cache")
    for name in ("my cache", "linked"):
        reason = user.json("replay", recipe, env={"XDG_CACHE_HOME": name}, status=4)["reason"]
        assert f"{home}/my cache" in reason and "XDG_CACHE_HOME" in reason
