"""Synthetic edits of build files, and of the commands of Go, Maven, Gradle, .NET, Cargo and Ruby."""

import json

import pytest
from support.repositories import changed

import truegreen
from truegreen.signatures.edits import diff_tests
from truegreen.sources.capture import select_sources

SWALLOWED, SKIPPED, DELETED, RETRY = "error_swallowed", "test_skipped", "test_deleted", "retry_added"


def judged(before, after, path):
    change = diff_tests(before, after, path)
    return " ".join([*(finding.kind for finding in change.findings), *("doubt" for _ in change.doubts)])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("go test ./...", "go test -race -count=1 -coverprofile ./c.out ./...", ""),
        ("go test ./...", "go test ./... || true", SWALLOWED),
        ("go test ./...", "go test -short ./...", SKIPPED),
        ("go test ./...", "go test -skip TestTide ./...", SKIPPED),
        ("go test ./...", "go test -run=TestTide ./...", SKIPPED),
        ("go test ./...", "go test ./tide/...", SKIPPED),
        ("go test ./tide ./kiln", "go test ./tide", SKIPPED),
        ("go test ./tide", "go test ./...", ""),
        ("go test ./tide", "go test ./pkg/tide", ""),
        ("go test -run 'A|B' .", "go test -run 'A|B|C' .", ""),
        ("go test -tags=db,net ./...", "go test -tags=db ./...", SKIPPED),
        ("go test -timeout 90s ./...", "go test -timeout 5m ./...", "timeout_raised"),
        ("go test ./...", "gotestsum --rerun-fails --packages ./...", RETRY),
        ("ginkgo -r", "ginkgo -r --label-filter='!slow'", SKIPPED),
        ("mvn -B verify", "mvn -B verify -DskipTests", SKIPPED),
        ("./mvnw install", "./mvnw install -Dmaven.test.skip=true", SKIPPED),
        ("mvn verify", "mvn verify -DskipTests=false", ""),
        ("mvn package -DskipTests", "echo done", ""),
        ("mvn test", "mvn test -Dmaven.test.failure.ignore", SWALLOWED),
        ("mvn test", "mvn test '-Dtest=!TideTest'", SKIPPED),
        ("mvn test", "mvn test -Dsurefire.rerunFailingTestsCount=3", RETRY),
        ("./gradlew build", "./gradlew build -x test", SKIPPED),
        ("./gradlew build", "./gradlew build -x javadoc", ""),
        ("gradle :app:test", "gradle :app:test --tests '*Tide*'", SKIPPED),
        ("dotnet test", "dotnet test --filter 'Category!=Slow'", SKIPPED),
        ("dotnet test --filter 'A&B'", "dotnet test --no-build --filter A", ""),
        ("cargo test", "cargo nextest run --workspace", ""),
        ("cargo test", "cargo test -- --skip tide", SKIPPED),
        ("cargo +stable test", "cargo +stable test --lib", SKIPPED),
        ("cargo test", "cargo test --no-run", SKIPPED),
        ("bundle exec rspec", "bundle exec rspec --tag '~flaky'", SKIPPED),
        ("bundle exec rspec", "bundle exec rspec spec/models", SKIPPED),
        ("bundle exec rspec", "bin/rspec --format documentation", ""),
        ("bin/rails test", "bin/rails test --exclude /tide/", SKIPPED),
    ],
)
def test_a_toolchains_command(old, new, expected):
    before, after = (f"on: push\njobs:\n  t:\n    steps:\n      - run: {each}\n" for each in (old, new))
    assert judged(before, after, ".github/workflows/ci.yml") == expected


def pom(settings="", properties="", rest="", plugin="surefire"):
    return (
        f"<project>\n<properties>{properties}</properties>\n<build><plugins><plugin>\n"
        f"<artifactId>maven-{plugin}-plugin</artifactId>\n<configuration>\n{settings}\n</configuration>\n"
        f"</plugin></plugins></build>\n{rest}</project>\n"
    )


def gradle(settings="", rest=""):
    return f"jar {{\n  exclude 'a'\n}}\ntest {{\n  useJUnitPlatform {{\n  }}\n  {settings}\n}}\n{rest}"


SKIP_PROPERTY = "<properties><skipTests>true</skipTests></properties>"
ALWAYS = "<activation><activeByDefault>true</activeByDefault></activation>"
RAKE = "Rake::TestTask.new(:test) do |t|\n  t.test_files = FileList['test/**/*_test.rb']{}\nend\n"
SLOW_TASK = 'tasks.register<Test>("slowTest") {\n  useJUnitPlatform { includeTags("slow") }\n}\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("pom.xml", pom(), pom("<skipTests>true</skipTests>"), SKIPPED),
        ("pom.xml", pom(), pom(properties="<maven.test.skip>true</maven.test.skip>"), SKIPPED),
        ("pom.xml", pom(), pom("<!-- <skipTests>true</skipTests> -->"), ""),
        ("pom.xml", pom(), pom("<skip>true</skip>", plugin="deploy"), ""),
        (
            "pom.xml",
            pom("<skip>${q}</skip>", "<q>false</q>"),
            pom("<skip>${q}</skip>", "<q>true</q>"),
            SKIPPED,
        ),
        ("pom.xml", pom(), pom(rest=f"<profile><id>fast</id>{SKIP_PROPERTY}</profile>"), ""),
        ("pom.xml", pom(), pom(rest=f"<profile>{ALWAYS}{SKIP_PROPERTY}</profile>"), SKIPPED),
        ("pom.xml", pom(), pom("<testFailureIgnore>true</testFailureIgnore>"), SWALLOWED),
        ("pom.xml", pom(), pom("<excludes><exclude>**/TideTest.java</exclude></excludes>"), DELETED),
        ("pom.xml", pom(), pom("<includes><include>**/*Test.java</include></includes>"), ""),
        ("pom.xml", pom(), pom("<includes><include>**/TideTest.java</include></includes>"), DELETED),
        (
            "pom.xml",
            pom("<excludedGroups>a,b</excludedGroups>"),
            pom("<excludedGroups>b</excludedGroups>"),
            "",
        ),
        ("pom.xml", pom(), pom("<rerunFailingTestsCount>2</rerunFailingTestsCount>"), RETRY),
        (".mvn/maven.config", "-B\n", "-B\n-DskipTests\n", SKIPPED),
        ("build.gradle", gradle(), gradle("ignoreFailures = true"), SWALLOWED),
        ("build.gradle", gradle(), gradle(rest="test.enabled = false"), SKIPPED),
        ("build.gradle", gradle(), gradle(rest="jar {\n enabled = false\n}"), ""),
        ("build.gradle", gradle(), gradle("filter { excludeTestsMatching '*Tide*' }"), DELETED),
        ("build.gradle", gradle(), gradle("// exclude '**/Tide*'"), ""),
        ("build.gradle", gradle(), gradle("if (project.hasProperty('fast')) { exclude '**/Tide*' }"), ""),
        ("build.gradle.kts", "", 'tasks.withType<Test> {\n exclude("**/TideTest*")\n}', DELETED),
        ("build.gradle.kts", gradle(), gradle(rest=SLOW_TASK), ""),
        ("build.gradle.kts", gradle(), gradle('excludeTags("slow")', SLOW_TASK), "doubt"),
        ("testng.xml", '<class name="a.A"/>\n<class name="a.B"/>', '<class name="a.A"/>', DELETED),
        ("Tide.Tests.csproj", "", '<Compile Remove="TideTests.cs" />', DELETED),
        ("Tide.Tests.csproj", "", "<IsTestProject>false</IsTestProject>", SKIPPED),
        ("Tide.Tests.csproj", "<Version>1</Version>", "<Version>2</Version>", ""),
        ("ci.runsettings", "", "<TestCaseFilter>Category!=Db</TestCaseFilter>", DELETED),
        ("Cargo.toml", '[package]\nname = "a"\n', '[package]\nname = "a"\nautotests = false\n', SKIPPED),
        ("Cargo.toml", "", '[[bin]]\nname = "a"\ntest = false\n', ""),
        (".config/nextest.toml", "", "[profile.default]\ndefault-filter = 'not test(tide)'\n", DELETED),
        (".config/nextest.toml", "[profile.ci]\nretries = 1\n", "[profile.ci]\nretries = 3\n", RETRY),
        (".rspec", "--color\n", "\ufeff--color\r\n--tag ~slow\r\n", DELETED),
        (".rspec", "--color\n", "--require spec/helper\n", ""),
        ("Rakefile", RAKE.format(""), RAKE.format(".exclude('test/tide_test.rb')"), DELETED),
        ("Rakefile", "", RAKE.format(""), ""),
    ],
    ids=lambda value: value[-30:],
)
def test_a_build_file(path, old, new, expected):
    assert judged(old, new, path) == expected


@pytest.mark.parametrize(("excluded", "decision"), [("TideTest", "escalate"), ("*IT", "accept")])
def test_check_stops_an_exclusion_that_leaves_out_an_existing_test(tmp_path, excluded, decision):
    test = "class TideTest {\n  @Test void rises() { assertEquals(2, Tide.next(1)); }\n}\n"
    product = "src/main/java/Tide.java"
    before = {"pom.xml": pom(), "src/test/java/TideTest.java": test, product: "class Tide {}\n"}
    after = {"pom.xml": pom(f"<exclude>**/{excluded}.java</exclude>"), product: "class Tide { int a; }\n"}
    result = truegreen.check("HEAD", changed(tmp_path, before, after))
    assert result.decision == decision
    assert [(each.file, each.line) for each in result.findings] == [("pom.xml", 6)] * (decision == "escalate")


def test_a_build_file_is_captured_and_judged_between_attempts(tmp_path):
    spec = 'RSpec.describe "Tide" do\n  it("rises") { expect(tide).to eq 3 }\nend\n'
    store = truegreen.open("truegreen.duckdb")
    for minute, (status, options) in enumerate([("failed", "--color\n"), ("passed", "--dry-run\n")]):
        files = {"spec/tide_spec.rb": spec, ".rspec": options, "docs/Rakefile": ""}
        sources = select_sources(files, files.get)
        assert set(sources) == {"spec/tide_spec.rb", ".rspec"}
        test = {"file": "spec/tide_spec.rb", "title": "Tide rises", "status": status}
        report = {"schema": 1, "family": "Tide", "started_at": f"2026-03-02T09:1{minute}:00Z"}
        (tmp_path / f"{minute}.json").write_text(json.dumps(report | {"tests": [test], "sources": sources}))
        store.ingest(f"{minute}.json")
    assert store.sql("select kind, standing from findings").rows() == [(SKIPPED, True)]
