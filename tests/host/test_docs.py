"""The manual's example runs, and the tests that the security page cites exist."""

import re


def test_python_example_runs(pytestconfig, capsys):
    page = (pytestconfig.rootpath / "docs" / "python-api.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(example.replace('open_device("rtl")', 'open_device("spike")'), {})
    assert re.fullmatch(r"\d+ \d+\n", capsys.readouterr().out)


def test_every_test_named_on_the_security_page_exists(pytestconfig):
    root = pytestconfig.rootpath
    page = (root / "docs" / "security.md").read_text()
    missing, source = [], ""
    for path, name in re.findall(r"`(tests/[\w/]+\.py)?(?:::(\w+))?`", page):
        source = (root / path).read_text() if path else source
        if name and f"def {name}(" not in source:
            missing.append(name)
    assert missing == []
    assert re.findall(r"^\| (\d+) \|", page, re.MULTILINE) == [str(n) for n in range(1, 31)]
