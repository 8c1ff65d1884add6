//! Whole builds, through the start scripts of Debian's Maven and Gradle.

use std::path::Path;
use std::process::Command;

use oatmill_tests::output_of;

use super::HANDING_OVER;
use crate::sandbox::Sandbox;

const REPOSITORY: &str = "/usr/share/maven-repo";

const CART: &str = "public class Cart { static int total() { return 42; } }";
const CART_TEST: &str = r#"
    public class CartTest {
        @org.junit.Test
        public void total() {
            org.junit.Assert.assertEquals(42, Cart.total());
            System.out.println("tested on " + System.getProperty("java.vm.vendor"));
        }
    }"#;

const POM: &str = "
    <project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
      <properties>
        <maven.compiler.source>17</maven.compiler.source>
        <maven.compiler.target>17</maven.compiler.target>
      </properties>
      <dependencies>
        <dependency>
          <groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
        </dependency>
      </dependencies>
    </project>";

const BUILD: &str = r#"
    apply plugin: 'java'
    dependencies { testCompile files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
    test.testLogging.showStandardStreams = true
    task daemon {
        doLast { println "built on ${System.getProperty('java.vm.vendor')} by ${new File('/proc/self').canonicalFile}" }
    }"#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/main/java/Cart.java", CART);
    sandbox.write("src/test/java/CartTest.java", CART_TEST);
    sandbox
}

#[track_caller]
fn log_of(build: &mut Command) -> String {
    let output = build.output().unwrap();
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && !log.contains(HANDING_OVER), "{log}");
    log
}

#[test]
#[ignore = "slow; tests/run --tools runs it"]
fn maven_and_the_vm_that_surefire_forks() {
    let sandbox = project();
    sandbox.write("pom.xml", POM);
    let home = sandbox.home();
    let mut maven = sandbox.with_home(&home, "mvn", "--offline --batch-mode --show-version");
    maven.arg(format!("-Dmaven.repo.local={REPOSITORY}"));
    maven.args([
        goal("compiler", "compile"),
        goal("compiler", "testCompile"),
        goal("surefire", "test"),
    ]);
    let log = log_of(&mut maven);
    for line in
        [&format!("runtime: {}", home.display()), "tested on oatmill", "Tests run: 1, Failures: 0"]
    {
        assert!(log.contains(line), "no {line:?} in:\n{log}");
    }
}

/// Offline, Maven cannot look a version up. The plug-in's is the one that has a JAR.
fn goal(plugin: &str, goal: &str) -> String {
    let name = format!("maven-{plugin}-plugin");
    let folder = Path::new(REPOSITORY).join("org/apache/maven/plugins").join(&name);
    let versions =
        folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let version = versions.filter(|it| folder.join(format!("{it}/{name}-{it}.jar")).exists()).max();
    format!("org.apache.maven.plugins:{name}:{}:{goal}", version.unwrap())
}

/// Stops the daemon, even if the test fails.
struct Daemon(Command);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.output();
    }
}

#[test]
#[ignore = "slow; tests/run --tools runs it"]
fn gradle_its_daemon_and_its_test_worker() {
    let sandbox = project();
    sandbox.write("build.gradle", BUILD);
    sandbox.write("settings.gradle", "rootProject.name = 'shop'");
    let home = sandbox.home();
    let gradle = |arguments: &str| {
        let mut gradle = sandbox.with_home(&home, "gradle", arguments);
        gradle.env("GRADLE_USER_HOME", sandbox.path("gradle-home"));
        gradle
    };
    let _daemon = Daemon(gradle("--stop"));
    let first = log_of(&mut gradle("--offline --daemon test daemon"));
    assert!(first.contains("tested on oatmill"), "{first}");
    let daemon = first.lines().find(|line| line.starts_with("built on oatmill by /proc/"));
    let daemon = daemon.unwrap_or_else(|| panic!("{first}"));

    let second = output_of(&mut gradle("--offline --daemon daemon"));
    assert!(second.lines().any(|line| line == daemon), "another daemon in:\n{second}");
}
