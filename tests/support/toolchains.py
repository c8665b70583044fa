"""A tiny shop in each compiled language and in Ruby, which the real toolchains test offline.

In each, `total` has a fault (PLUS for MINUS) that fails the cart's test of a coupon.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from projects import RUNNERS, require

PLUS, MINUS = "+ coupon", "- coupon"
_TOOLS = RUNNERS / ".toolchains"
_JARS = Path("/usr/share/java")
_MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


class Shop(NamedTuple):
    product: str
    """The file with the fault."""
    spec: str
    """The file whose test finds it."""
    other_spec: str
    """A file whose one test passes, in another package or module."""


def _need(project, *programs):
    project.env["PATH"] += f"{os.pathsep}{_TOOLS / 'bin'}{os.pathsep}{_TOOLS / 'lib/dotnet'}"
    for program in programs:
        require(shutil.which(program, path=project.env["PATH"]), f"no {program}: run .ci/install-runners")
    project.write(".gitignore", "*.duckdb*\ntarget/\nbuild/\n.gradle/\nbin/\nobj/\nTestResults/\n*.lock\n")


def go(project):
    _need(project, "go")
    project.env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local", "GOFLAGS": "-vet=off", "CGO_ENABLED": "0"}
    project.write("go.mod", "module example.com/shop\n\ngo 1.19\n")
    project.write(
        "cart/cart.go", "package cart\n\nfunc Total(price, coupon int) int { return price + coupon }\n"
    )
    project.write(
        "cart/cart_test.go",
        """
        package cart

        import "testing"

        func TestCoupon(t *testing.T) {
        \tif got := Total(50, 5); got != 45 {
        \t\tt.Errorf("got %d, want 45", got)
        \t}
        }

        func TestPlain(t *testing.T) {
        \tt.Run("no coupon", func(t *testing.T) {
        \t\tt.Log("only shown when verbose")
        \t\tif got := Total(50, 0); got != 50 {
        \t\t\tt.Errorf("got %d, want 50", got)
        \t\t}
        \t})
        }
        """,
    )
    project.write("tax/tax_test.go", 'package tax\n\nimport "testing"\n\nfunc TestPlain(t *testing.T) {}\n')
    return Shop("cart/cart.go", "cart/cart_test.go", "tax/tax_test.go")


def rust(project, *programs):
    _need(project, "cargo", *programs)
    project.env["CARGO_NET_OFFLINE"] = "true"
    project.write("Cargo.toml", '[workspace]\nmembers = ["base", "shop"]\nresolver = "2"\n')
    for name in ("base", "shop"):
        project.write(
            f"{name}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
        )
    project.write("base/src/lib.rs", "#[cfg(test)]\nmod tests {\n    #[test]\n    fn plain() {}\n}\n")
    project.write(
        "shop/src/lib.rs", "pub fn total(price: i32, coupon: i32) -> i32 {\n    price + coupon\n}\n"
    )
    project.write(
        "shop/tests/cart.rs",
        """
        #[test]
        fn coupon() {
            assert_eq!(shop::total(50, 5), 45);
        }

        #[test]
        fn plain() {
            assert_eq!(shop::total(50, 0), 50);
        }
        """,
    )
    return Shop("shop/src/lib.rs", "shop/tests/cart.rs", "base/src/lib.rs")


def _java(project):
    shop = Shop(
        "shop/src/main/java/shop/Cart.java",
        "shop/src/test/java/shop/CartTest.java",
        "base/src/test/java/base/TaxTest.java",
    )
    project.write(
        shop.product,
        "package shop;\n\nclass Cart {\n"
        "    static int total(int price, int coupon) { return price + coupon; }\n}\n",
    )
    project.write(
        shop.spec,
        """
        package shop;

        import static org.junit.Assert.*;
        import org.junit.Test;

        public class CartTest {
            @Test
            public void coupon() {
                assertEquals(45, Cart.total(50, 5));
            }

            @Test
            public void plain() {
                assertEquals(50, Cart.total(50, 0));
            }
        }
        """,
    )
    project.write(
        shop.other_spec,
        "package base;\n\npublic class TaxTest {\n    @org.junit.Test\n    public void plain() {}\n}\n",
    )
    return shop


def maven(project):
    """Plugins and JUnit are Debian's, whose repository Maven reads through a link."""
    _need(project, "mvn")
    plugins = {
        name: sorted(
            (_MAVEN_REPOSITORY / f"org/apache/maven/plugins/maven-{name}-plugin").glob("*"),
            key=lambda folder: [int(number) for number in folder.name.split(".")],
        )
        for name in ("resources", "compiler", "surefire")
    }
    require(all(plugins.values()), "no plugins for Maven: run .ci/install-runners")
    repository = project.folder.parent / "maven-repository"
    shutil.copytree(_MAVEN_REPOSITORY, repository, copy_function=os.symlink)
    project.write(".mvn/maven.config", f"--offline\n--batch-mode\n-Dmaven.repo.local={repository}\n")
    project.env["MAVEN_OPTS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    start = "<project><modelVersion>4.0.0</modelVersion>"
    parent = "<groupId>shop</groupId><artifactId>all</artifactId><version>1</version>"
    versions = "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{found[-1].name}</version></plugin>"
        for name, found in plugins.items()
    )
    project.write(
        "pom.xml",
        f"""
        {start}{parent}<packaging>pom</packaging>
        <modules><module>base</module><module>shop</module></modules>
        <properties><maven.compiler.release>11</maven.compiler.release></properties>
        <dependencies><dependency>
          <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>
        </dependency></dependencies>
        <build><plugins>{versions}</plugins></build></project>
        """,
    )
    for name in ("base", "shop"):
        project.write(
            f"{name}/pom.xml", f"{start}<parent>{parent}</parent><artifactId>{name}</artifactId></project>"
        )
    return _java(project)


def gradle(project):
    """The caller ends the daemon, with `gradle --stop`. It is the only one in its home folder."""
    _need(project, "gradle")
    require((_JARS / "junit4.jar").exists(), "no JUnit: run .ci/install-runners")
    project.env["GRADLE_USER_HOME"] = str(project.folder.parent / "gradle-home")
    project.write(
        "gradle.properties",
        "org.gradle.caching=true\norg.gradle.daemon.idletimeout=60000\n"
        "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    )
    project.write("settings.gradle", "include 'base', 'shop'\n")
    jars = f"'{_JARS}/junit4.jar', '{_JARS}/hamcrest.jar'"
    for name in ("base", "shop"):
        project.write(
            f"{name}/build.gradle",
            f"apply plugin: 'java'\ndependencies {{ testImplementation files({jars}) }}\n",
        )
    return _java(project)


_ADAPTER = """
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
    using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

    namespace Xunit;

    public class FactAttribute : Attribute {}

    public static class Assert {
        public static void Equal(int expected, int actual) {
            if (expected != actual) throw new Exception($"Expected: {expected}\\nActual: {actual}");
        }
    }

    [FileExtension(".dll"), DefaultExecutorUri("executor://tiny"), ExtensionUri("executor://tiny")]
    public class Adapter : ITestDiscoverer, ITestExecutor {
        public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c,
            IMessageLogger l, ITestCaseDiscoverySink k) {}
        public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
        public void Cancel() {}

        public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
            var filter = context.GetTestCaseFilter(new[] { "FullyQualifiedName" }, _ => null);
            foreach (var source in sources)
            foreach (var method in Assembly.LoadFrom(source).GetTypes().SelectMany(t => t.GetMethods())) {
                var name = $"{method.DeclaringType.FullName}.{method.Name}";
                var test = new TestCase(name, new Uri("executor://tiny"), source);
                if (!method.IsDefined(typeof(FactAttribute))) continue;
                if (filter?.MatchTestCase(test, _ => name) == false) continue;
                var result = new TestResult(test) { Outcome = TestOutcome.Passed };
                try { method.Invoke(Activator.CreateInstance(method.DeclaringType), null); }
                catch (TargetInvocationException error) {
                    result.Outcome = TestOutcome.Failed;
                    result.ErrorMessage = error.InnerException.Message;
                    result.ErrorStackTrace = error.InnerException.StackTrace;
                }
                handle.RecordResult(result);
            }
        }
    }
"""


def dotnet(project):
    """No test framework can be had offline, so a tiny adapter for the SDK's own VSTest runs `[Fact]`s."""
    _need(project, "dotnet")
    home = Path(shutil.which("dotnet", path=project.env["PATH"])).resolve().parent
    sdk = max((home / "sdk").iterdir())
    project.env |= {
        "DOTNET_ROOT": str(home),
        "DOTNET_CLI_HOME": str(project.folder.parent / "dotnet-home"),
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
        "DOTNET_NOLOGO": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "MSBUILDDISABLENODEREUSE": "1",
    }
    project.write("nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>")
    project.write(
        "Directory.Build.props",
        f"""
        <Project><PropertyGroup>
          <TargetFramework>net{sdk.name.split(".")[0]}.0</TargetFramework>
          <NuGetAudit>false</NuGetAudit><UseSharedCompilation>false</UseSharedCompilation>
          <RunAnalyzers>false</RunAnalyzers><EnableNETAnalyzers>false</EnableNETAnalyzers>
        </PropertyGroup><ItemGroup>
          <Reference Include="{sdk}/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll;{sdk}/testhost.dll"/>
        </ItemGroup></Project>
        """,
    )
    project.write("Adapter/Adapter.cs", _ADAPTER)
    project.write("Adapter/Tiny.TestAdapter.csproj", '<Project Sdk="Microsoft.NET.Sdk"/>')
    for name in ("Base", "Shop"):
        project.write(
            f"{name}.Tests/{name}.Tests.csproj",
            """
            <Project Sdk="Microsoft.NET.Sdk">
              <PropertyGroup><IsTestProject>true</IsTestProject>
              <GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
              <ItemGroup><ProjectReference Include="../Adapter/Tiny.TestAdapter.csproj"/></ItemGroup>
            </Project>
            """,
        )
    project.edit(
        "Shop.Tests/Shop.Tests.csproj", "<ItemGroup>", '<ItemGroup><Compile Include="../Shop/Cart.cs"/>'
    )
    projects = ("Adapter/Tiny.TestAdapter", "Base.Tests/Base.Tests", "Shop.Tests/Shop.Tests")
    listed = "".join(f'<Project Path="{name}.csproj"/>' for name in projects)
    project.write("Shop.slnx", f"<Solution>{listed}</Solution>")
    shop = Shop("Shop/Cart.cs", "Shop.Tests/CartTests.cs", "Base.Tests/TaxTests.cs")
    project.write(
        shop.product,
        "namespace Shop;\n\nclass Cart {\n"
        "    public static int Total(int price, int coupon) => price + coupon;\n}\n",
    )
    project.write(
        shop.spec,
        """
        using Xunit;

        namespace Shop.Tests;

        public class CartTests {
            [Fact]
            public void Coupon() {
                Assert.Equal(45, Cart.Total(50, 5));
            }

            [Fact]
            public void Plain() {
                Assert.Equal(50, Cart.Total(50, 0));
            }
        }
        """,
    )
    project.write(
        shop.other_spec,
        "using Xunit;\n\nnamespace Base.Tests;\n\n"
        "public class TaxTests {\n    [Fact]\n    public void Plain() {}\n}\n",
    )
    return shop


def _ruby(project, *programs):
    _need(project, "ruby", "rake", *programs)
    project.write("lib/cart.rb", "def total(price, coupon)\n  price + coupon\nend\n")


def rspec(project):
    _ruby(project, "rspec", "bundle")
    project.write("Gemfile", 'gem "rspec"\n')
    project.write("Rakefile", 'require "rspec/core/rake_task"\nRSpec::Core::RakeTask.new(:spec)\n')
    project.write(
        "spec/cart_spec.rb",
        """
        require_relative "../lib/cart"

        RSpec.describe "Cart" do
          it "takes a coupon" do
            expect(total(50, 5)).to eq(45)
          end

          it "is plain" do
            expect(total(50, 0)).to eq(50)
          end
        end
        """,
    )
    project.write("spec/tax_spec.rb", 'RSpec.describe "Tax" do\n  it { expect(1).to eq(1) }\nend\n')
    return Shop("lib/cart.rb", "spec/cart_spec.rb", "spec/tax_spec.rb")


def minitest(project):
    _ruby(project)
    project.write(
        "Rakefile", 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n'
    )
    project.write(
        "test/cart_test.rb",
        """
        require "minitest/autorun"
        require_relative "../lib/cart"

        class CartTest < Minitest::Test
          def test_coupon
            assert_equal 45, total(50, 5)
          end

          def test_plain
            assert_equal 50, total(50, 0)
          end
        end
        """,
    )
    project.write(
        "test/tax_test.rb",
        'require "minitest/autorun"\n\ndescribe "Tax" do\n  it("is plain") { _(1).must_equal 1 }\nend\n',
    )
    return Shop("lib/cart.rb", "test/cart_test.rb", "test/tax_test.rb")
