"""The manual agrees with the program, renders as it was meant, and its pages find each other."""

import re

import pytest

from blackbox.test_help import commands
from blackbox.test_packaging import sh
from harness.world import ROOT

PAGES = sorted((ROOT / "man").iterdir())
# mdoc calls these wherever they stand on a macro's line. The pages mean only the first kind there.
INLINE_MACROS = set("Ar Cm Dv Ev Fl Li Ns Op Pa Sy Ta Xr".split())
OTHER_MACROS = set(
    """Ac Ad An Ao Ap Aq At Bc Bo Bq Brc Bro Brq Bsx Bx Cd Dc Do Dq Dx Ec Em En Eo Er Es Fa Fc Fn Fr
    Ft Fx Ic In Lk Ms Mt Nm No Nx Oc Oo Ot Ox Pc Pf Po Pq Qc Ql Qo Qq Sc So Sq Sx Tn Ux Va Vt Xc
    Xo""".split()
)


def swallowed_words(source):
    """The words that mdoc would take for macros, as it does the "In" of ".Ss In the result"."""
    found = []
    for macro, rest in re.findall(r"(?m)^\.(\w+) (.*)", source):
        unmeant = OTHER_MACROS | INLINE_MACROS if macro in ("Sh", "Ss") else OTHER_MACROS
        found += [word for word in re.sub(r'(?<!\S)".*?"', "", rest).split() if word in unmeant]
    return found


@pytest.mark.parametrize(
    "source, words",
    [
        (".Ss In the result", ["In"]),
        (".Sh Fl -json", ["Fl"]),
        (".It No test ran", ["No"]),
        (".Dq fixed . So push it", ["So"]),
        ('.Ss \\&In the result\n.It "No test" Ar N\nIn a line of text', []),
    ],
)
def test_a_swallowed_word_is_noticed(source, words):
    assert swallowed_words(source) == words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_word_is_swallowed_as_a_macro(page):
    assert not swallowed_words(page.read_text())


def references(page):
    found = re.findall(r"\bXr (cirepro\S*) (\d)", page.read_text())
    return {f"{name}.{section}" for name, section in found}


def test_every_page_is_listed_and_every_reference_leads_somewhere():
    names = {page.name for page in PAGES}
    assert references(ROOT / "man/cirepro.1") == names - {"cirepro.1"}
    assert set(re.findall(r"\]\(man/(.*?)\)", (ROOT / "README.md").read_text())) == names
    for page in PAGES:
        text = page.read_text()
        headings = set(re.findall(r"(?m)^\.S[hs] (.*)", text))
        assert references(page) <= names, page.name
        assert set(re.findall(r"(?m)^\.Sx (.*?)(?: [.,;])?$", text)) <= headings, page.name


def test_each_command_that_is_shown_takes_its_options(user):
    text = "".join(path.read_text() for path in [*PAGES, ROOT / "README.md"]).replace("\\e\n", "")
    shown = {}
    for command, rest in re.findall(r"(?m)(?:^ *|[`$|] ?|Ql )cirepro ([a-z]+) ([^`|#\n]*)", text):
        shown.setdefault(command, set()).update(re.findall(r"(?<!\S)--?[a-z][\w-]*", rest))
    shown = {command: options for command, options in shown.items() if options}
    assert len(shown) >= 10
    for command, options in shown.items():
        listed = user.run(command, "--help").out.split("Examples:")[0]
        assert options <= set(re.findall(r"(?m)(?:^  +|, )(--?[a-z][\w-]*)", listed)), command


def manual(name):
    return re.sub(".\b", "", sh(f"mandoc -T ascii -O width=999 man/{name}", ROOT))


def test_help_and_the_manual_have_the_same_commands_and_options(user):
    page = manual("cirepro.1")
    assert re.findall(
        r"(?m)^     (\w+)", page.split("COMMANDS")[1].split("OPTIONS")[0]
    ) == commands(user)
    in_help = set()
    for command in commands(user):
        options, examples = user.run(command, "--help").out.split("Examples:")
        own = set(re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", options))
        assert (
            f"cirepro {command}" in examples
            and set(re.findall(r"--[\w-]+", examples.split("|")[-1])) <= own
        )
        in_help |= own
    assert in_help == set(
        re.findall(
            r"(?m)^     (?:-\w, )?(--[\w-]+)", page.split("\nOPTIONS")[1].split("\nVERDICTS")[0]
        )
    )


@pytest.mark.parametrize(
    "page, source",
    [
        ("cirepro-recipe.5", "recipe/recipe.c"),
        ("cirepro-recipe.5", "failure/failure.c"),
        ("cirepro-profile.5", "recipe/profile.c"),
        ("cirepro-studies.7", "study/matrix.c"),
    ],
)
def test_the_manual_has_every_field(page, source):
    fields = set(re.findall(r"FIELD\(\w+, (\w+),", (ROOT / "src" / source).read_text())) - {
        "short_name"
    }
    # Most fields are also everyday words, so only a name that is marked up as a field counts.
    marked = re.findall(r"(?m)^\.(?:It )?Sy (.*)", (ROOT / "man" / page).read_text())
    assert fields and not fields - set(re.findall(r"\w+", " ".join(marked)))
