"""`edu-corpus doctor`."""

from collections.abc import Sequence

from pipelines.commands import build
from schemas.errors import UserError

DESCRIPTION = (
    "Say what is installed or, given the options of a build, what that build needs and lacks. "
    "It contacts only what the build would, and starts and pays for nothing."
)


def main(argv: Sequence[str]) -> None:
    if argv:
        _check_build(argv)
        return
    from pipelines.doctor.installed import inventory

    for name, state in inventory():
        print(f"{name:<27} {state}")
    print("\nAdd the options of a build to see what it needs.")


def _check_build(argv: Sequence[str]) -> None:
    parser = build.parser()
    parser.prog, parser.description = "edu-corpus doctor", DESCRIPTION
    arguments, engine_arguments = parser.parse_known_args(argv)
    settings = build.settings_from(arguments)

    from pipelines.doctor.needs import check_build
    from pipelines.engines.launch import quiet_beam
    from pipelines.engines.options import choose_engine
    from pipelines.job import Job

    lacking = []
    with quiet_beam():
        for finding in check_build(Job.from_settings(settings), choose_engine(engine_arguments)):
            print(finding, flush=True)
            if finding.health == "lacks":
                lacking.append(finding.what)
    if lacking:
        raise UserError(f"this build lacks {'; '.join(lacking)}")
    print("\nNothing is lacking.")
