// Writes the part of Playwright's JSON report that truegreen reads. The built-in reporter cannot be added
// without taking over the output file of a `json` reporter that the user has configured.
const fs = require("fs");
const path = require("path");

const folder = process.env.TRUEGREEN_REPORTS;

function describe(error) {
  const frames = (error.stack || "").split("\n").filter((line) => /^\s+at /.test(line));
  const parts = [error.message || error.value, error.snippet, frames.join("\n")];
  return { message: parts.filter(Boolean).join("\n\n"), location: error.location };
}

function attempt(result) {
  return {
    status: result.status,
    duration: result.duration,
    errors: result.errors.map(describe),
    attachments: result.attachments
      .filter(({ name }) => name.includes("error-context"))
      .map(({ name, path, body }) => ({ name, path, body: body && body.toString("base64") })),
  };
}

function group(suite, projectName) {
  return {
    title: suite.title,
    specs: suite.tests.map((test) => ({
      title: test.title,
      tests: [
        { projectName, status: test.outcome(), expectedStatus: test.expectedStatus, results: test.results.map(attempt) },
      ],
    })),
    suites: suite.suites.map((child) => group(child, projectName)),
  };
}

module.exports = class {
  errors = [];

  constructor() {
    // Tests that start Playwright themselves are not part of this run.
    if (process.env.PW_TEST_REPORTER === __filename) delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio() {
    return false;
  }

  onBegin(config, suite) {
    this.config = config;
    this.suite = suite;
  }

  onError(error) {
    this.errors.push(error);
  }

  onEnd() {
    if (!folder || !fs.existsSync(folder)) return;
    const { rootDir, fullyParallel = false, shard, grepInvert } = this.config || {};
    const projects = this.suite ? this.suite.suites : [];
    const report = {
      config: { fullyParallel, rootDir, shard, grepInvert, argv: process.argv },
      suites: projects.flatMap((project) => project.suites.map((file) => group(file, project.title))),
      errors: this.errors,
    };
    fs.writeFileSync(path.join(folder, `${Date.now()}-${process.pid}.json`), JSON.stringify(report));
  }
};
