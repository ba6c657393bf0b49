from importlib.metadata import version

import pytest

from pipelines.cli import COMMANDS, main


def test_with_no_command_it_lists_them(capsys):
    with pytest.raises(SystemExit, match="2"):
        main([])
    assert set(COMMANDS) <= set(capsys.readouterr().err.split())


def test_it_gives_its_version(capsys):
    main(["--version"])
    assert capsys.readouterr().out == f"edu-corpus {version('edu-corpus')}\n"
