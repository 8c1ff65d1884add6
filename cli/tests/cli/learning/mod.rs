//! Runs teach the cache, and later ones find their code there, for whatever loader.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use oatmill_tests::{dx_jar, jdk_home};
use rustix::process::{Pid, Signal, kill_process};

use crate::sandbox::{ClassFiles, Run, Sandbox, class_files, own_file, under};

static HOST: LazyLock<ClassFiles> = LazyLock::new(|| class_files(&["learning/Host.java"]));
static PLUGIN: LazyLock<ClassFiles> = LazyLock::new(|| class_files(&["learning/Plugin.java"]));

fn position(bytes: &[u8], text: &str) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

impl Sandbox {
    /// It has the folders `host` and `plugin`, and the latter as `plugin.jar`.
    fn with_host(self) -> Self {
        self.write_classes("host", &HOST);
        self.write_classes("plugin", &PLUGIN);
        self.jar("plugin.jar", "plugin", "");
        self
    }

    /// Writes the plug-in to a folder, with other text of the same length in one of its classes.
    fn write_variant(&self, folder: &str, class: &str, [old, new]: [&str; 2]) {
        let mut classes = PLUGIN.clone();
        let bytes = classes.get_mut(class).unwrap();
        while let Some(start) = position(bytes, old).filter(|_| old != new) {
            bytes[start..][..new.len()].copy_from_slice(new.as_bytes());
        }
        self.write_classes(folder, &classes);
    }

    fn host(&self, options: &str, arguments: &str) -> Command {
        let mut command = self.command(&format!("run {options} -cp host Host {arguments}"));
        command.env_remove("OATMILL_NO_LEARN");
        command
    }

    /// Runs the host, which must print what it does on `java`, and find so many packs. Then waits
    /// for what it has taught.
    #[track_caller]
    fn teach(&self, arguments: &str, packs: usize) {
        let mut java = Command::new(jdk_home().join("bin/java"));
        java.args(["-cp", "host", "Host"]).args(arguments.split(' ')).current_dir(self.path("."));
        let run = Run::of(&mut self.host("", arguments), 0);
        assert_eq!(run.stdout, Run::of(&mut java, 0).stdout);
        assert_eq!(run.stderr, format!("{packs} packs\n"));
        self.run("cache wait", 0);
    }

    fn files(&self, ending: &str) -> Vec<String> {
        let names = self.list(self.entries()).into_iter();
        names.filter(|name| name.ends_with(ending)).collect()
    }

    fn packs(&self) -> Vec<String> {
        self.files(".oat").into_iter().filter(|name| name.starts_with("plugin")).collect()
    }

    /// No learner works while this is held.
    fn hold_back_learners(&self) -> File {
        let folder = File::open(self.entries()).unwrap();
        folder.lock().unwrap();
        folder
    }
}

#[test]
fn the_very_first_run_leaves_java_base_to_a_learner_that_keeps_out_of_its_way() {
    let sandbox = Sandbox::new().with_host();
    // The learner must not hold this copy of the pipe either, or the run would seem to last.
    let mut run =
        under(&["sh", "-c", "exec \"$@\" 7>&1", "sh"], &sandbox.host("", "plain plugin.jar"));
    assert_eq!(Run::of(run.env("TOKEN", "private"), 0).stdout, "version-1 12\n");
    assert_eq!(sandbox.files(".oat"), [""; 0]);

    let inode = format!(":{} ", sandbox.entries().metadata().unwrap().ino());
    let learner = loop {
        let locks = fs::read_to_string("/proc/locks").unwrap();
        match locks.lines().find(|line| line.contains(&inode)) {
            Some(line) => break line.split_whitespace().nth(4).unwrap().to_owned(),
            None => assert_eq!(sandbox.files(".oat"), [""; 0], "no learner has been seen"),
        }
        thread::sleep(Duration::from_millis(10));
    };
    let about = |part| fs::read_to_string(format!("/proc/{learner}/{part}")).unwrap();
    let status = about("stat");
    let fields = Vec::from_iter(status.split_whitespace());
    assert_eq!((fields[5], fields[18]), (&*learner, "19"), "its session and its priority");
    assert!(!about("environ").contains("TOKEN"));
    assert!(
        about("limits").lines().any(|it| it.contains("data size") && it.contains("1073741824"))
    );

    kill_process(Pid::from_raw(learner.parse().unwrap()).unwrap(), Signal::KILL).unwrap();
    let _held = sandbox.hold_back_learners();
    assert_eq!(Run::of(&mut sandbox.host("", "plain plugin.jar"), 0).stdout, "version-1 12\n");
    let lesson = fs::read(sandbox.entries().join(&sandbox.files(".lesson")[0])).unwrap();
    assert!(position(&lesson, "java.base").is_some(), "the next run asks for it again");
    sandbox.run("cache clean", 0);
    assert_eq!(sandbox.files(".lesson"), [""; 0]);
}

#[test]
fn a_library_is_stored_once_for_every_loader_and_place() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.write("outer/lib/inner.jar", sandbox.read("plugin.jar"));
    sandbox.jar("plugins.jar", "outer", "");
    sandbox.teach("nested plugins.jar", 0);
    let packs = sandbox.packs();
    assert!(sandbox.run("cache list", 0).stdout.contains("plugins.jar, 4 classes learned from it"));

    sandbox.teach("nested plugins.jar", 1);
    sandbox.teach("plain plugin", 1);
    // Each loader of the same bytes has slots of its own, and past some number they interpret.
    sandbox.teach("plain plugin.jar plugin plugin.jar", 3);
    sandbox.teach(&format!("plain{}", " plugin.jar".repeat(12)), 8);
    assert_eq!(sandbox.packs(), packs);

    fs::rename(sandbox.path("cache"), sandbox.path("moved")).unwrap();
    let mut moved = sandbox.host("--no-learn", "plain plugin.jar");
    Run::of(moved.env("OATMILL_CACHE", sandbox.path("moved")), 0).says("1 packs");
}

#[test]
fn learned_code_asks_its_loader_for_what_java_does() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.teach("logging plugin", 0);
    sandbox.teach("logging plugin", 1);
    sandbox.teach("refusing plugin", 1);
    // `Plugin` has its code, but no longer verifies.
    sandbox.write_variant("other", "Plugin$Child.class", ["Parent1", "Parent2"]);
    sandbox.teach("plain other", 1);
    sandbox.write_variant("plugin", "Plugin.class", ["version-1", "version-2"]);
    sandbox.teach("plain plugin", 1);
    sandbox.teach("plain plugin", 2);
}

#[test]
fn a_loader_that_names_no_source_is_taught_too() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.teach("silent plugin.jar", 0);
    sandbox.teach("silent plugin.jar", 1);
}

#[test]
fn a_dex_loader_is_taught_from_dex_and_from_class_files() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    let mut javac = Command::new(jdk_home().join("bin/javac"));
    javac.args(["--release", "8", "-d", "old"]).arg(own_file("learning/Plugin.java"));
    Run::of(javac.current_dir(sandbox.path(".")), 0);
    let mut dx = Command::new(jdk_home().join("bin/java"));
    dx.arg("-cp").arg(dx_jar()).args(["com.android.dx.command.Main", "--dex"]);
    dx.args(["--min-sdk-version=26", "--output=plugin.apk", "old"]);
    Run::of(dx.current_dir(sandbox.path(".")), 0);
    for packs in ["0 packs\n", "2 packs\n"] {
        let run = Run::of(&mut sandbox.host("--android", "dex plugin.apk plugin.jar"), 0);
        assert_eq!((&*run.stdout, &*run.stderr), ("version-1 12\nversion-1 12\n", packs));
        sandbox.run("cache wait", 0);
    }
}

#[test]
fn learned_code_writes_a_final_field_only_where_java_does() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.write_variant("plugin", "Plugin$Child.class", ["loose", "fixed"]);
    sandbox.run("cache add plugin", 0);
    sandbox.teach("plain plugin", 1);
}

#[test]
fn hot_learned_code_moves_up_to_the_jit() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.run("cache add plugin.jar", 0);
    let run = |options| Run::of(&mut sandbox.host(options, "plain plugin.jar"), 0);
    let cold = run("--no-learn -Xbatch -verbose:jit -Dturns=20000");
    assert!(!cold.says("1 packs").stderr.contains("Plugin"), "{}", cold.stderr);
    let hot = run("--no-learn -Xbatch -verbose:jit -Dturns=100000");
    hot.says("1 packs").says("Plugin.run(I)Ljava/lang/String; from its loop");
    assert_eq!(hot.stdout, run("--no-learn -Xusejit:false -Dturns=100000").stdout);
    assert_eq!(hot.stdout, run("--no-learn --no-oat -Dturns=100000").says("0 packs").stdout);
}

#[test]
fn a_class_that_came_from_no_file_leaves_no_trace() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    let holds_secret = || {
        let mut files = sandbox.files("").into_iter().filter(|name| !name.starts_with("java.base"));
        files.any(|name| {
            position(&fs::read(sandbox.entries().join(name)).unwrap(), "open-door").is_some()
        })
    };
    for _ in 0..2 {
        let held = sandbox.hold_back_learners();
        let mut host = sandbox.host("", "secret plugin.jar");
        assert_eq!(Run::of(host.env("SECRET", "open-door"), 0).stdout, "open-door 12\n");
        assert!(sandbox.files(".lesson").len() == 1 && !holds_secret());
        drop(held);
        sandbox.run("cache wait", 0);
        assert!(sandbox.packs().len() == 1 && !holds_secret());
    }
}

#[test]
fn the_flag_and_the_variable_turn_learning_off() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    let _held = sandbox.hold_back_learners();
    Run::of(&mut sandbox.host("--no-learn", "module plugin.jar"), 0);
    Run::of(sandbox.host("", "module plugin.jar").env("OATMILL_NO_LEARN", "1"), 0);
    assert_eq!(sandbox.files(".lesson"), [""; 0]);
    Run::of(sandbox.host("", "module plugin.jar").env("OATMILL_NO_LEARN", ""), 0);
    assert_eq!(sandbox.files(".lesson").len(), 1);
    sandbox.run("cache add absent.jar", 1).says("absent.jar");
}

#[test]
fn what_is_damaged_is_learned_again_and_so_is_a_module() {
    let sandbox = Sandbox::with_warm_cache().with_host();
    sandbox.teach("module plugin.jar", 0);
    assert!(sandbox.entry("java.prefs").is_some());
    for name in [sandbox.packs().remove(0), sandbox.files(".catalog").remove(0)] {
        let path = sandbox.entries().join(name);
        let mut bytes = fs::read(&path).unwrap();
        let half = bytes.len() / 2;
        bytes[..half].iter_mut().skip(half / 8).for_each(|byte| *byte ^= 0x55);
        fs::write(path, bytes).unwrap();
        let run = Run::of(&mut sandbox.host("", "plain plugin.jar"), 0);
        assert_eq!(run.stdout, "version-1 12\n");
        sandbox.run("cache wait", 0);
        sandbox.teach("plain plugin.jar", 1);
    }
}

#[test]
fn no_run_is_stale_while_jars_are_replaced_and_learners_killed() {
    const RUNS: usize = 20;
    let sandbox = Sandbox::with_warm_cache().with_host();
    let jars = Vec::from_iter((1..=4).map(|version| {
        sandbox.write_variant(
            "plugin",
            "Plugin.class",
            ["version-1", &format!("version-{version}")],
        );
        sandbox.jar("plugin.jar", "plugin", "");
        sandbox.read("plugin.jar")
    }));
    let is_over = AtomicBool::new(false);
    let keep_killing = || {
        for turn in (0..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
            let mut learner = sandbox.command("cache learn").stderr(Stdio::null()).spawn().unwrap();
            thread::sleep(Duration::from_millis(turn * 7 % 60));
            learner.kill().and_then(|()| learner.wait()).unwrap();
        }
    };
    let sandbox = &sandbox;
    let keep_running = |number: usize| {
        for version in [number % 4, (number + 1) % 4, number % 4] {
            let name = format!("plugin{number}.jar");
            sandbox.write(&name, &jars[version]);
            let run = Run::of(&mut sandbox.host("", &format!("plain {name}")), 0);
            assert_eq!(run.stdout, format!("version-{} 12\n", version + 1));
        }
    };
    thread::scope(|scope| {
        scope.spawn(keep_killing);
        let runs = Vec::from_iter((0..RUNS).map(|it| scope.spawn(move || keep_running(it))));
        let outcomes = Vec::from_iter(runs.into_iter().map(|run| run.join()));
        is_over.store(true, Ordering::Relaxed);
        assert!(outcomes.iter().all(Result::is_ok));
    });
    for _ in 0..2 {
        keep_running(0);
        sandbox.run("cache wait", 0);
    }
    let last = Run::of(&mut sandbox.host("--no-learn", "plain plugin0.jar"), 0);
    assert!(last.stdout == "version-1 12\n" && last.stderr != "0 packs\n", "{}", last.stderr);
}

#[test]
fn what_stays_hot_in_a_class_path_is_compiled_again_by_its_profile() {
    let sandbox = Sandbox::with_warm_cache();
    sandbox.write_classes("app", &class_files(&["learning/Shapes.java"]));
    let run = |seconds: u32| {
        let mut command =
            sandbox.command(&format!("run --aot -Xjitsamples:1 -cp app Shapes {seconds}"));
        assert_eq!(Run::of(command.env_remove("OATMILL_NO_LEARN"), 0).stdout, "right\n");
        sandbox.run("cache wait", 0);
    };
    let own = |ending| sandbox.files(ending).into_iter().find(|name| name.starts_with("app-"));
    let options = || {
        let code = oatmill_oat::OatFile::open(&sandbox.entries().join(own(".oat").unwrap()));
        code.unwrap().header().options.clone()
    };
    run(0);
    assert!(!options().has_profile && own(".prof").is_none());

    run(1);
    let rules = fs::read_to_string(sandbox.entries().join(own(".prof").unwrap())).unwrap();
    assert!(
        rules.contains("HLShapes;->area(LShapes$Shape;)I+]LShapes$Shape;LShapes$Square;\n"),
        "{rules}"
    );
    // The JDK's classes that make proxies may be sampled, but no proxy may be named.
    let names_proxy = rules.split("$Proxy").skip(1).any(|rest| rest.starts_with(char::is_numeric));
    assert!(rules.contains("HLShapes;->next(") && !names_proxy, "{rules}");
    let learned = options();
    assert!(learned.has_profile);

    // The profile outlives a change to the class path, and leaves the user's own alone.
    sandbox.write_classes("app", &PLUGIN);
    run(0);
    assert_eq!(options(), learned);
    sandbox.write("own.prof", "HLShapes;->main([Ljava/lang/String;)V");
    sandbox.run("compile app --profile own.prof", 0);
    let chosen = options();
    run(1);
    assert_eq!((options(), chosen == learned), (chosen, false));
}
