import shutil

import pytest
from projects import RUNNERS, Project, require


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def node_project(project):
    installed = (RUNNERS / "node_modules").is_dir() and shutil.which("npx", path=project.env["PATH"])
    require(installed, "Playwright, Jest and Vitest are not installed: run .ci/install-runners")
    (project.folder / "node_modules").symlink_to(RUNNERS / "node_modules")
    project.write("package.json", '{"private": true}')
    return project
