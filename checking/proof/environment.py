"""Turns the user's command into one that runs in the scratch tree, on the tree's code."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ...core import playwright_options, vitest_options
from ...core.launchers import program_name
from ...recording.commands import find_runner, split_assignments
from ...recording.recorder import enable_reporting
from ...recording.runners.model import Launch
from ...recording.runners.pytest import declare_plugin
from .scratch_git import REPOSITORY_VARIABLES
from .tree import Tree

_HOOKS = Path(__file__).parent / "hooks"
_PLUGIN = "truegreen_proof"
_SETTINGS = {
    # Bytecode would be written into the user's environment, and outlive a swap within one second.
    "PYTHONDONTWRITEBYTECODE": "1",
    "NO_COLOR": "1",
    "PLAYWRIGHT_HTML_OPEN": "never",
    # It would install into the linked packages.
    "pnpm_config_verify_deps_before_run": "false",
    "NX_DAEMON": "false",
}
_DROPPED = REPOSITORY_VARIABLES | {"UPDATE_SNAPSHOT", "PYTEST_CURRENT_TEST", "GITHUB_STEP_SUMMARY"}
# These find a project's environment by the path of its folder.
_ENVIRONMENT_QUERIES = {"poetry": ("env", "info", "--path"), "pipenv": ("--venv",)}


class Command:
    """The user's command, given in `folder` of the checkout."""

    def __init__(self, words: Sequence[str], tree: Tree, folder: Path) -> None:
        self._tree, self._given_in = tree, folder
        self.folder = tree.root / folder.relative_to(tree.checkout)
        variables, words = split_assignments(words)
        given = {name: value for name, value in os.environ.items() if name not in _DROPPED} | variables
        self.words = [self.in_tree(self._outside(word)) for word in words]
        self.environment = {name: self.in_tree(value) for name, value in given.items()} | _SETTINGS
        self.environment["PWD"] = str(self.folder)
        if "pnpm-lock.yaml" in tree.paths:  # pnpm 10 reads this name, of which npm would warn.
            self.environment["npm_config_verify_deps_before_run"] = "false"
        if "UV_PROJECT_ENVIRONMENT" in given or any(Path(p).name == ".venv" for p in tree.ignored.installed):
            self.environment["UV_NO_SYNC"] = "1"  # A sync would point the user's environment at the tree.
        if (query := _ENVIRONMENT_QUERIES.get(program_name(words[0]))) and "VIRTUAL_ENV" not in given:
            with suppress(OSError, subprocess.SubprocessError):
                asked = subprocess.run(
                    [words[0], *query], cwd=folder, env=given, capture_output=True, check=True, timeout=60
                )
                self.environment["VIRTUAL_ENV"] = os.fsdecode(asked.stdout).strip()

    def in_tree(self, text: str) -> str:
        """Return the text with the checkout's absolute paths, but for installed packages, led to the tree."""
        tree = self._tree
        spellings = {tree.checkout}
        shell_folder = Path(os.environ.get("PWD", tree.checkout))
        spellings |= {each for each in (shell_folder, *shell_folder.parents) if each.resolve() in spellings}
        end = r"(?![^/\\:;,'\"\s])"
        kept = "|".join(re.escape(os.sep + str(Path(path))) for path in tree.ignored.installed) or "\0"
        checkout = "|".join(re.escape(str(each)) for each in spellings)
        return re.sub(rf"(?<![\w.-])(?:{checkout}){end}(?!(?:{kept}){end})", lambda _: str(tree.root), text)

    def launch(self, scratch: Path, files: Collection[str] | None, broken: Collection[str]) -> Launch:
        """Return the command with the hooks for one run, which are put in the empty folder `scratch`."""
        tree = self._tree
        launch = Launch(list(self.words), dict(self.environment), scratch)
        found = find_runner(launch.command, self.folder)
        python = scratch / "proof"
        declare_plugin(_PLUGIN, python)
        for name in ("sitecustomize.py", f"{_PLUGIN}.py", "proof.cjs", "jest-filter.cjs"):
            shutil.copy(_HOOKS / name, python)
        places = [tree.checkout, tree.root, *(tree.checkout / path for path in tree.ignored.installed)]
        (python / "places").write_bytes(os.fsencode("\0".join(f"{place}{os.sep}" for place in places)))
        run = {
            "checkout": str(tree.checkout),
            "tree": str(tree.root),
            "cache": str(scratch.parent / "cache"),
            "files": None if files is None else sorted(files),
            "broken": sorted(broken),
            "absent": sorted((tree.paths | tree.old_paths) - tree.present),
            "watches": bool(tree.unlike_checkout),
            "hasOtherProduct": bool(tree.other_product),
            "copied": sorted(path for path in tree.ignored.copied if path.endswith(("js", ".node", ".wasm"))),
            "takesValue": {
                "playwright": sorted(playwright_options.TAKES_VALUE),
                "vitest": sorted(vitest_options.TAKES_VALUE),
            },
        }
        (scratch / "run.json").write_text(json.dumps(run))
        environment = launch.environment
        paths = [str(python), environment.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        enable_reporting(launch, found, [_PLUGIN])
        # Only the recorder's script is put back where a package sets NODE_OPTIONS, so that one loads this.
        recorder = launch.hooks / "node.cjs"
        recorder.write_bytes(b'require("../proof/proof.cjs");\n' + recorder.read_bytes())
        ruby = launch.hooks / "truegreen_ruby.rb"
        ruby.write_bytes(ruby.read_bytes() + (_HOOKS / "proof.rb").read_bytes())
        for name, paths_listed in (("selected", files), ("broken", broken)):
            if paths_listed is not None:
                listed = "\0".join(str(tree.root / path) for path in paths_listed)
                (launch.hooks / name).write_bytes(os.fsencode(listed))
        return launch

    def _outside(self, word: str) -> str:
        """Make a relative path that leaves the checkout absolute, as in `../venv/bin/pytest`."""
        path = Path(os.path.normpath(self._given_in / word))
        leaves = word.startswith("..") and not path.is_relative_to(self._tree.checkout)
        return str(path) if leaves and os.path.lexists(path) else word
