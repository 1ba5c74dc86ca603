"""The manual says what the code does."""

import re

import pytest
import yaml

from astar_planner import limits
from astar_planner.node_settings import NodeSettings
from support.shared import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_settings_page_lists_every_setting_as_declared():
    rows = re.findall(
        r"^\| `(\w+)` \| `(.*?)` \| (.*?) \| (.*?) \|$", read("settings"), re.MULTILINE
    )
    options = NodeSettings.options()
    assert {name: (values, meaning) for name, _, values, meaning in rows} == {
        name: (", ".join(map(str, option.choices)) or option.unit, option.help)
        for name, option in options.items()
    }
    defaults = {name: yaml.safe_load(default) for name, default, *_ in rows}
    assert NodeSettings(**defaults) == NodeSettings()


def test_the_parameter_file_has_every_default():
    (node,) = yaml.safe_load((ROOT / "config/planner.yaml").read_text()).values()
    assert node["ros__parameters"].keys() == NodeSettings.options().keys()
    assert NodeSettings(**node["ros__parameters"]) == NodeSettings()


def test_every_limit_is_stated():
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    stated = re.findall(r"\| ([\d,]+) \|$", read("settings"), re.MULTILINE)
    assert sorted(int(text.replace(",", "")) for text in stated) == sorted(values)


def test_every_message_in_troubleshooting_exists():
    source = "".join(file.read_text() for file in (ROOT / "astar_planner").rglob("*.py"))
    messages = read("troubleshooting").partition("| Symptom")[0]
    quoted = re.findall(r"^\|[^|`]*`(.*?)`", messages, re.MULTILINE)
    assert len(quoted) > 20
    assert [words for words in quoted if words not in source] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs/library.md", ROOT / "docs/recipes.md"]
)
def test_the_python_examples_run(page, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert examples
    monkeypatch.chdir(ROOT)
    exec("\n".join(examples), {})


def test_the_tutorials_parameter_files_are_accepted():
    examples = re.findall(r"```yaml\n(.*?)```", read("tutorial"), re.DOTALL)
    assert examples
    for example in examples:
        sections = yaml.safe_load(example).values()
        NodeSettings(**{k: v for each in sections for k, v in each["ros__parameters"].items()})


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def read(name):
    return (ROOT / "docs" / f"{name}.md").read_text()
