"""A user's project, in which real runners and the real command run.."""

import json
import os
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import pytest

import truegreen

RUNNERS = Path(__file__).resolve().parents[1] / "runners"
_OUTER_RUN = ("PYTEST_", "GITHUB_", "GIT_", "TRUEGREEN_")


def require(present, reason):
    """CI may not skip what it is there to run."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_OUTER_RUN)}
        # Under CI the runners write no new snapshot.
        self.env.pop("CI", None)
        programs = [sysconfig.get_path("scripts"), str(RUNNERS / ".node/bin"), os.environ["PATH"]]
        self.env |= {
            "PATH": os.pathsep.join(programs),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            # Edits follow each other within the second that a cached module's date resolves.
            "PYTHONDONTWRITEBYTECODE": "1",
            "npm_config_offline": "true",
        }
        self.write(".gitignore", "node_modules\n*.duckdb*\n")
        self.run("git", "init", "--quiet", "--initial-branch=main", status=0)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def commit(self):
        self.run("git", "add", "--all", status=0)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        self.run("git", *author, "commit", "--quiet", "--no-gpg-sign", "--message=tests", status=0)

    def run(self, *command, status=None, **env):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def record(self, *command, status):
        return self.run("truegreen", "record", "--", *command, status=status)

    def gate(self, *, status):
        """The row of the only family."""
        [row] = json.loads(self.run("truegreen", "gate", "--format", "json", status=status).stdout)
        return row

    def rows(self, query):
        with truegreen.open(self.folder / "truegreen.duckdb") as store:
            return store.sql(query).rows()

    def statuses(self):
        return [status for (status,) in self.rows("select status from attempts order by started_at")]
