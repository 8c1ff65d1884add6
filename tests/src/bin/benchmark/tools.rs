//! Real tools through their own start scripts, with nothing set but `JAVA_HOME`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use oatmill_tests::{jdk_home, output_of, scratch};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::bench::{Bench, Job, jdk_25};
use crate::table::Goal::AtMost;
use crate::table::Row;
use crate::usage::Usage;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benchmark/project");
const HELLO: &str = "java -cp classes shop.Cart";
const JUNIT: &str = "java -cp $LIBRARIES:classes org.junit.platform.console.ConsoleLauncher \
                     -c ShopTest --details summary --disable-banner | grep -v 'finished after'";
const JUNIT_LIBRARIES: &str = "junit-jupiter-api junit-jupiter-engine junit-jupiter-params \
    junit-platform-commons junit-platform-console junit-platform-engine junit-platform-launcher \
    junit-platform-reporting opentest4j apiguardian-api picocli univocity-parsers \
    open-test-reporting-events open-test-reporting-schema mockito-core byte-buddy byte-buddy-agent \
    objenesis";

/// Each is a line for the shell, in a copy of the project.
const JOBS: [Job; 10] = [
    ("ant", "ant -S -q run && ls out"),
    ("checkstyle", "checkstyle -c /sun_checks.xml src || true"),
    ("gradle", "gradle --offline --no-daemon -q -g \"$PWD/home\" jar sources"),
    ("groovy", "groovy job.groovy"),
    ("javac", "javac -d out src/main/java/shop/Cart.java && ls out"),
    ("junit", JUNIT),
    ("jython", "jython -Dpython.cachedir.skip=true job.jy"),
    ("kotlinc", "kotlinc Main.kt -d out && ls out"),
    (
        "maven",
        "mvn -o -q -B -Dmaven.repo.local=/usr/share/maven-repo \
         org.apache.maven.plugins:maven-compiler-plugin:3.10.1:compile \
         org.apache.maven.plugins:maven-jar-plugin:3.3.0:jar && ls target",
    ),
    ("saxon", "java -cp /usr/share/java/Saxon-HE.jar net.sf.saxon.Transform orders.xml sums.xsl"),
];

/// A user who has just installed oatmill.
struct User<'b> {
    bench: &'b Bench,
    jdk: PathBuf,
    folder: TempDir,
    home: PathBuf,
}

/// What one user finds. Each pair is a run on oatmill and one on `java`.
struct Round {
    hello: [Usage; 2],
    /// Each tool's first and third runs.
    tools: Vec<[[Usage; 2]; 2]>,
    fresh_checkout: [Usage; 2],
    cache_megabytes: f64,
}

pub(crate) fn measure(bench: &Bench) -> Vec<Row> {
    let jobs = bench.wanted(&JOBS, |job| job.0);
    let [project, other_checkout] = ["-g", "-g:none"].map(checkout);
    let rounds = bench.repeat("tools", || {
        let user = User::new(bench, jdk_home());
        let hello = user.compare(&project, HELLO);
        let tools = jobs.iter().map(|&&(_, line)| {
            let [first, _, third] = [(); 3].map(|()| user.compare(&project, line));
            [first, third]
        });
        let tools = tools.collect();
        let fresh_checkout = user.compare(&other_checkout, JUNIT);
        Round { hello, tools, fresh_checkout, cache_megabytes: user.cache_megabytes() }
    });

    let wall = |[own, java]: &[Usage; 2]| own.wall_seconds / java.wall_seconds;
    let memory = |[own, java]: &[Usage; 2]| own.peak_megabytes / java.peak_megabytes;
    let mean =
        |title, run: usize, ratio: &dyn Fn(&[Usage; 2]) -> f64, [all, each]: [Option<f64>; 2]| {
            let rows = jobs.iter().enumerate().map(|(place, job)| {
                let row = Row::new(job.0, &rounds, |it| ratio(&it.tools[place][run]));
                let java = Row::new("java (s)", &rounds, |it| it.tools[place][run][1].wall_seconds);
                (each.into_iter().fold(row, |row, most| row.aiming(AtMost(most))), java)
            });
            Row::mean_of(title, all.map(AtMost), rows.collect())
        };
    let single = |title, most, figure: &dyn Fn(&Round) -> f64| {
        vec![Row::new(title, &rounds, figure).aiming(AtMost(most))]
    };
    let parts = [
        single("Hello world on an empty cache: wall / java's", 3.0, &|it| wall(&it.hello)),
        mean("A tool's first run: wall / java's", 0, &wall, [None, Some(0.85)]),
        mean("Its third run: wall / java's", 1, &wall, [Some(0.33), Some(0.5)]),
        mean("Its third run: peak memory / java's", 1, &memory, [Some(0.75), None]),
        single("Tests in a fresh checkout: wall / java's", 0.5, &|it| wall(&it.fresh_checkout)),
        single("The cache after all of them (MB)", 250.0, &|it| it.cache_megabytes),
    ];
    parts.into_iter().flatten().collect()
}

/// The third run on JDK 25, beside a `java` that has been trained on the same job.
pub(crate) fn beside_aot_cache(bench: &Bench) -> Vec<Row> {
    /// Debian's Ant and kotlinc fail on that JDK, and it trains on no folder of classes.
    const UNFIT: [&str; 3] = ["ant", "junit", "kotlinc"];
    let (project, user) = (checkout("-g"), User::new(bench, jdk_25()));
    let jobs = bench.wanted(&JOBS, |job| job.0).into_iter().filter(|job| !UNFIT.contains(&job.0));
    let rows = jobs.map(|&(name, line)| {
        let file = user.folder.path().join(name).with_extension("aot");
        let file = file.display();
        user.run(&user.jdk, &project, line, &format!("-XX:AOTCacheOutput={file}"));
        let options = format!("-XX:AOTMode=on -XX:AOTCache={file}");
        let compare = || user.compare_with(&project, line, &options);
        let _first_two = [compare(), compare()];
        let rounds = bench.repeat(name, compare);
        let ratio = Row::new(name, &rounds, |[own, java]| own.wall_seconds / java.wall_seconds);
        (ratio, Row::new("java (s)", &rounds, |[_, java]| java.wall_seconds))
    });
    let title = "A tool's third run on JDK 25: wall / java's with an AOT cache";
    Row::mean_of(title, Some(AtMost(0.45)), rows.collect())
}

/// The third run of the tests with JaCoCo, and with the mocks for which Mockito attaches an agent.
pub(crate) fn under_agents(bench: &Bench) -> Vec<Row> {
    const PREPARATION: &str = "mkdir classes/mockito-extensions && \
        echo mock-maker-inline > classes/mockito-extensions/org.mockito.plugins.MockMaker && \
        unzip -j /usr/share/java/org.jacoco.agent.jar '*jacocoagent.jar'";
    // Debian's Mockito cannot rewrite a later class file.
    let project = checkout("--release=8");
    output_of(Command::new("sh").args(["-c", PREPARATION]).current_dir(project.path()));
    let line = JUNIT.replacen(
        "java",
        "java -javaagent:jacocoagent.jar -Dnet.bytebuddy.experimental=true",
        1,
    ) + " && grep -ac ShopTest jacoco.exec";
    let rounds = bench.repeat("agents", || {
        let user = User::new(bench, jdk_home());
        let [_, _, third] = [(); 3].map(|()| user.compare(&project, &line));
        assert!(third[0].printed.contains(" 3 tests successful"), "{}", third[0].printed);
        third
    });
    let title = "Tests under JaCoCo and Mockito, third run: wall / java's";
    let ratio = Row::new(title, &rounds, |[own, java]| own.wall_seconds / java.wall_seconds);
    ratio.aiming(AtMost(0.6)).above([Row::new("java (s)", &rounds, |[_, java]| java.wall_seconds)])
}

fn junit_libraries() -> String {
    let paths =
        JUNIT_LIBRARIES.split_whitespace().map(|name| format!("/usr/share/java/{name}.jar"));
    Vec::from_iter(paths).join(":")
}

/// The project, with its classes as javac makes them with this option.
fn checkout(option: &str) -> TempDir {
    let folder = copy_of(PROJECT.as_ref());
    let mut javac = Command::new(jdk_home().join("bin/javac"));
    javac.args([option, "-d", "classes", "-cp", &junit_libraries()]).current_dir(folder.path());
    output_of(javac.args(["ShopTest.java", "src/main/java/shop/Cart.java"]));
    folder
}

fn copy_of(project: &Path) -> TempDir {
    let folder = scratch();
    output_of(Command::new("cp").arg("-rT").args([project, folder.path()]));
    folder
}

impl<'b> User<'b> {
    fn new(bench: &'b Bench, jdk: PathBuf) -> Self {
        let (folder, mut command) = (scratch(), bench.oatmill("home"));
        let home = output_of(command.env("JAVA_HOME", &jdk).env("XDG_DATA_HOME", folder.path()));
        Self { bench, jdk, home: home.trim_end().into(), folder }
    }

    fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    fn compare(&self, project: &TempDir, line: &str) -> [Usage; 2] {
        self.compare_with(project, line, "")
    }

    /// Runs a line on both, which must print the same. `java` goes first, while no learner is at work.
    fn compare_with(&self, project: &TempDir, line: &str, java_options: &str) -> [Usage; 2] {
        let java = self.run(&self.jdk, project, line, java_options);
        let own = self.run(&self.home, project, line, "");
        assert!(!java.printed.is_empty() && own.printed == java.printed, "{line}\n{}", own.printed);
        output_of(self.bench.oatmill("cache wait").env("OATMILL_CACHE", self.cache()));
        [own, java]
    }

    fn run(&self, home: &Path, project: &TempDir, line: &str, options: &str) -> Usage {
        let (folder, mut shell) = (copy_of(project.path()), Command::new("sh"));
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([home.join("bin")].into_iter().chain(env::split_paths(&path)));
        shell.args(["-c", line]).env("JAVA_HOME", home).env("PATH", path.expect("no colon"));
        shell.env("OATMILL_CACHE", self.cache()).env("OATMILL_NO_LEARN", "");
        shell.envs(Some(("JAVA_TOOL_OPTIONS", options)).filter(|_| !options.is_empty()));
        let usage = Usage::within(folder.path(), shell.env("LIBRARIES", junit_libraries()));
        Usage { printed: usage.printed.replace(&*folder.path().to_string_lossy(), ""), ..usage }
    }

    fn cache_megabytes(&self) -> f64 {
        let files = WalkDir::new(self.cache()).into_iter().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|it| it.len() as f64 / 1e6).sum()
    }
}
