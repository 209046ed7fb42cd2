"""The manual renders as it was meant, its pages find each other, and its examples are real."""

import re

import pytest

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
