"""The command line, run inside the test's own process."""

from click.testing import CliRunner, Result

from scratchgen.cli import scratchgen as commands


def scratchgen(*arguments: object, status: int = 0) -> Result:
    """Run a command, and insist on its exit status. A traceback fails the test."""
    result = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result
