//! `oatmill home`, and what runs with `JAVA_HOME` as its only set-up.

mod build_tools;
mod upkeep;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use oatmill_tests::jdk_home;

use crate::sandbox::{Run, Sandbox, class_files, kept_cache};

const HANDING_OVER: &str = "oatmill: handing over to ";
const WHICH_VM: &str = "-cp echo Echo $java.vm.vendor";

impl Sandbox {
    /// A program with `JAVA_HOME` at `home`, and with its data in the sandbox.
    fn with_home(&self, home: &Path, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.path("."));
        command.env("JAVA_HOME", home).env("OATMILL_CACHE", kept_cache());
        command.env("XDG_DATA_HOME", self.path("data"));
        command
    }

    /// One of the home's launchers, whose name is the first word.
    fn tool(&self, home: &Path, line: &str) -> Command {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        self.with_home(home, home.join("bin").join(name), arguments)
    }

    fn home_command(&self) -> Command {
        self.with_home(&jdk_home(), env!("CARGO_BIN_EXE_oatmill"), "home")
    }

    fn home(&self) -> PathBuf {
        printed_path(&mut self.home_command())
    }
}

#[track_caller]
fn printed_path(command: &mut Command) -> PathBuf {
    let output = command.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    OsStr::from_bytes(output.stdout.strip_suffix(b"\n").unwrap()).into()
}

#[test]
fn a_jar_of_jars_and_its_child_run_on_oatmill_from_a_boot_image() {
    let sandbox = Sandbox::with_warm_cache();
    let classes = class_files(&["home/Nest.java", "home/Parent.java", "Echo.java"]);
    for (folder, file) in
        [("fat", "Nest.class"), ("parent", "Parent.class"), ("echo", "Echo.class")]
    {
        sandbox.write(&format!("{folder}/{file}"), &classes[file]);
    }
    sandbox.jar("fat/lib/parent.jar", "parent", "");
    sandbox.jar("fat/lib/echo.jar", "echo", "");
    sandbox.jar("fat.jar", "fat", "Main-Class: Nest");
    let data = sandbox.path("Jörg's \"own\" $data #1 100%");
    let home = printed_path(sandbox.home_command().env("XDG_DATA_HOME", data));
    let run =
        |mut command: Command| Run::of(command.env("OATMILL_CACHE", sandbox.path("cache")), 0);

    let line = format!("java -jar fat.jar {WHICH_VM} $java.home");
    let expected = format!("[oatmill]\n[oatmill][{}]\n", home.display());
    let first = run(sandbox.tool(&home, &line));
    assert_eq!((&*first.stdout, &*first.stderr), (&*expected, ""));
    let images = sandbox.images();
    assert_eq!(images.len(), 1);
    assert_eq!(run(sandbox.tool(&home, &line)).stdout, expected);
    assert_eq!(sandbox.images(), images);

    // `run` sees through the home, and neither takes its image nor compiles the JDK again.
    let real = format!("[{}]\n", jdk_home().display());
    let entries = || sandbox.entries().read_dir().unwrap().count() - sandbox.images().len();
    let (before, oatmill) = (entries(), env!("CARGO_BIN_EXE_oatmill"));
    assert_eq!(run(sandbox.with_home(&home, oatmill, "run -cp echo Echo $java.home")).stdout, real);
    assert_eq!((entries(), sandbox.images().len()), (before, 2));

    // In this locale the JDK could open no file in the home.
    let mut ascii = sandbox.tool(&home, "java -cp echo Echo $java.home");
    ascii.env("LC_ALL", "C");
    assert_eq!(run(ascii).stdout, real);

    run(sandbox.with_home(&home, oatmill, "cache clean"));
    assert!(home.join("bin/java").is_file());
}

#[test]
fn scripts_take_it_for_the_jdk() {
    let sandbox = Sandbox::with_echo();
    let home = sandbox.home();
    assert_eq!(sandbox.list(home.join("bin")), sandbox.list(jdk_home().join("bin")));
    for file in ["bin/java", "bin/javac"].map(|name| home.join(name)) {
        assert_eq!(file.canonicalize().unwrap(), file);
    }
    for name in ["release", "include/jni.h", "lib/jrt-fs.jar"] {
        assert_eq!(fs::read(home.join(name)).unwrap(), fs::read(jdk_home().join(name)).unwrap());
    }

    let [own, real] = [&home, &jdk_home()].map(|home| {
        // With no cache, `run` would warn.
        let mut java = sandbox.tool(home, "java -version");
        Run::of(java.env("OATMILL_CACHE", "/dev/null/cache"), 0).stderr
    });
    assert!(own.lines().take(2).eq(real.lines().take(2)), "{own}");
    assert!(own.lines().nth(2).unwrap().starts_with("oatmill 64-Bit Server VM (build "), "{own}");

    // As `update-alternatives` would link it, and whatever JAVA_HOME says.
    std::os::unix::fs::symlink(home.join("bin/java"), sandbox.path("other")).unwrap();
    let mut linked = sandbox.with_home("/absent".as_ref(), sandbox.path("other"), WHICH_VM);
    assert_eq!(Run::of(&mut linked, 0).stdout, "[oatmill]\n");
}

#[test]
fn the_other_tools_run_on_oatmill() {
    let sandbox = Sandbox::with_echo();
    let home = sandbox.home();
    sandbox.write("my files", "-C echo Echo.class");
    let mut jar = sandbox.tool(&home, "jar cf echo.jar -J-XshowSettings:properties");
    // Only `java` reads these two.
    jar.arg("@my files").env("JDK_JAVA_OPTIONS", "-Xbogus").env("CLASSPATH", "echo");
    let jar = Run::of(&mut jar, 0);
    jar.says("java.vm.vendor = oatmill\n").says("java.class.path = \n");
    jar.says("env.class.path = echo\n");

    let [own, real] = [&home, &jdk_home()].map(|home| {
        let run = Run::of(&mut sandbox.tool(home, "javap -cp ./* Echo"), 0);
        (run.stdout, run.stderr)
    });
    assert_eq!(own, real);
}

#[test]
fn what_oatmill_cannot_do_is_handed_over() {
    let sandbox = Sandbox::with_echo();
    let home = sandbox.home();
    sandbox.write("options", "-agentpath:/absent.so");
    sandbox.write("flags", "DumpLoadedClassList=classes");
    let run = |home: &Path, line: &str| {
        let output = sandbox.tool(home, line).env("JAVA_TOOL_OPTIONS", "-Da=b").output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        (output.status.code(), stdout, stderr)
    };
    for (line, cause) in [
        ("java -agentlib:jdwp=help", "-agentlib"),
        ("java @options %", "-agentpath"),
        ("java -XX:StartFlightRecording -Xss1 %", "-XX:StartFlightRecording"),
        ("java -XX:Flags=flags %", "DumpLoadedClassList"),
        ("java -Xlog:gc:gc.log %", "-Xlog"),
        ("java -Xmx33g %", "32768 MiB"),
        ("java --unknown %", "--unknown"),
        ("java -XX:+NoSuchFlag %", "'NoSuchFlag'"),
        ("java -jar absent.jar", "absent.jar"),
        ("jar -J-agentlib:jdwp=help", "-agentlib"),
        ("jar -J", "-J"),
        ("jhsdb --help", "only with HotSpot"),
    ] {
        let line = line.replace('%', WHICH_VM);
        let (status, stdout, stderr) = run(&home, &line);
        let (note, rest) = stderr.split_once('\n').unwrap();
        assert!(note.starts_with(HANDING_OVER) && note.contains(cause), "{line}: {stderr}");
        assert_eq!((status, stdout, rest.to_owned()), run(&jdk_home(), &line), "{line}");
    }
    assert!(sandbox.path("gc.log").exists());
    for question in ["java", "java --help", "java -fullversion"] {
        assert_eq!(run(&home, question), run(&jdk_home(), question));
    }

    let tuned =
        format!("java -Xlog:disable -Xlog:all=warning:stderr -Xmx3g -Xshare:off {WHICH_VM}");
    let picked_up = "Picked up JAVA_TOOL_OPTIONS: -Da=b\n";
    assert_eq!(run(&home, &tuned), (Some(0), "[oatmill]\n".into(), picked_up.into()));
}
