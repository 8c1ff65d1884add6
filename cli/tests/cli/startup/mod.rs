//! What a stored boot image must not change.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use oatmill_tests::{jdk_home, output_of, with_time_limit};

use crate::sandbox::{ClassFiles, Run, Sandbox, class_files};

static CLASSES: LazyLock<ClassFiles> =
    LazyLock::new(|| class_files(&["startup/Surroundings.java", "startup/Waits.java"]));

const PLAIN: &str = "launch -cp one Surroundings";

/// Lines for a shell, of which each can start from the image of [`PLAIN`].
const SHARING: [&str; 6] = [
    "launch -Down.first=1 -Down.second=2 -cp absent:two Surroundings a b",
    "cd two && launch -Down.second=other Surroundings",
    "export TZ=Asia/Tokyo OWN_VARIABLE=set && echo typed | launch -cp one Surroundings",
    "launch -Duser.language=tr -Duser.home=/else -Djava.io.tmpdir=two -cp one Surroundings",
    "launch -Duser.dir=/ -XX:MaxDirectMemorySize=1m -cp \"$PWD/one\" Surroundings",
    "launch -Xss4m -cp one Surroundings 2>errors",
];

/// Lines that change what the boot sees. Each has an image of its own, unless an earlier one will do.
const SHAPING: [&str; 8] = [
    "export LC_ALL=C.UTF-8 && launch -cp one Surroundings",
    "launch -Dfile.encoding=ISO-8859-1 -cp one Surroundings",
    "launch -XX:AutoBoxCacheMax=999 -cp one Surroundings",
    "launch -ea -esa -cp one Surroundings",
    "launch -Xmx32m -cp one Surroundings",
    "launch --add-opens java.base/java.lang=ALL-UNNAMED --limit-modules java.base -cp one Surroundings",
    "launch -cp one Surroundings 2>>errors",
    "taskset -pc \"$(taskset -pc $$ | sed 's/.*[ ,-]//')\" $$ >/dev/null && launch -cp one Surroundings",
];

impl Sandbox {
    /// It has the programs in `one` and in `two`, and no boot image yet.
    fn with_programs() -> Self {
        let sandbox = Self::with_warm_cache();
        sandbox.write_classes("one", &CLASSES);
        sandbox.write_classes("two", &CLASSES);
        sandbox
    }

    /// The boot images, each with a number that changes when it is written again.
    pub(crate) fn images(&self) -> BTreeMap<PathBuf, u64> {
        let files = self.entries().read_dir().unwrap().map(Result::unwrap);
        let images = files.filter(|file| file.path().extension() == Some("image".as_ref()));
        images.map(|file| (file.path(), file.metadata().unwrap().ino())).collect()
    }

    /// What a shell prints for a line in which `launch` stands for these words.
    fn shell(&self, line: &str, launcher: &str) -> Vec<u8> {
        let mut shell = with_time_limit("sh");
        shell.arg("-c").arg(format!("launch() {{ {launcher} \"$@\"; }}; {line}"));
        shell
            .env("OATMILL", env!("CARGO_BIN_EXE_oatmill"))
            .env("OATMILL_CACHE", self.path("cache"));
        shell.env("JAVA_HOME", jdk_home()).env("LC_ALL", "C").current_dir(self.path("."));
        let output = shell.output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
        output.stdout
    }

    fn java(&self, line: &str) -> String {
        self.shell(line, "\"$JAVA_HOME/bin/java\"").escape_ascii().to_string()
    }

    fn oatmill(&self, line: &str) -> String {
        self.shell(line, "\"$OATMILL\" run").escape_ascii().to_string()
    }
}

#[test]
fn a_run_from_the_image_of_another_has_its_own_surroundings() {
    let sandbox = Sandbox::with_programs();
    let first = "cd one && export TZ=America/Lima && launch -Down.first=secret Surroundings c";
    assert_eq!(sandbox.oatmill(first), sandbox.java(first));
    let images = sandbox.images();
    assert_eq!(images.len(), 1);
    for line in [PLAIN].into_iter().chain(SHARING) {
        assert_eq!(sandbox.oatmill(line), sandbox.java(line), "{line}");
        assert_eq!(sandbox.images(), images, "{line}");
    }
}

#[test]
fn nothing_that_a_user_has_said_is_stored() {
    let sandbox = Sandbox::with_programs();
    let old = sandbox.entry("java.base").unwrap().with_extension("0123456789abcdef.image");
    fs::write(old, "secret").unwrap();
    sandbox.write("secret/own", "");
    let late = "user.password java.naming.security.credentials jdk.own sun.own os.name user.home \
                user.name user.language java.io.tmpdir java.library.path jdk.serialFilter";
    let line = |names: &str| {
        let options = String::from_iter(names.split(' ').map(|name| format!(" -D{name}=secret")));
        format!(
            "cd secret && export LD_LIBRARY_PATH=secret && launch {options} -cp ../one Surroundings"
        )
    };
    assert_eq!(sandbox.oatmill(&line(late)), sandbox.java(&line(late)));
    let images = sandbox.images();
    // The boot acts on these.
    for name in ["line.separator", "jdk.module.own", "sun.stdout.encoding"] {
        assert_eq!(sandbox.oatmill(&line(name)), sandbox.java(&line(name)));
    }
    // Even the image's name is the same without them.
    sandbox.oatmill(PLAIN);
    assert_eq!((sandbox.images(), 1), (images.clone(), images.len()));
    for file in sandbox.list(sandbox.entries()).iter().filter(|name| !name.ends_with(".oat")) {
        let bytes = fs::read(sandbox.entries().join(file)).unwrap();
        assert!(!bytes.array_windows().any(|bytes| bytes == b"secret"), "{file}");
    }
}

#[test]
fn what_shapes_the_boot_is_never_taken_from_another_run() {
    let sandbox = Sandbox::with_programs();
    sandbox.oatmill(PLAIN);
    for line in SHAPING {
        let expected = sandbox.java(line);
        assert_eq!(sandbox.oatmill(line), expected, "{line}");
        let images = sandbox.images();
        assert_eq!(sandbox.oatmill(line), expected, "{line}");
        assert_eq!(sandbox.images(), images, "{line}");
    }
    // The last line changes nothing on a machine with one processor.
    assert!(sandbox.images().len() >= SHAPING.len());
}

#[test]
fn a_boot_that_reads_files_or_prints_is_not_kept() {
    let sandbox = Sandbox::with_programs();
    sandbox.write("modules/own.jar", "not a JAR");
    sandbox.run("run -p absent -cp echo Echo", 0);
    sandbox.run("run -p modules -cp echo Echo", 1);
    for _ in 0..2 {
        sandbox
            .run("run --add-opens no.such/a=ALL-UNNAMED -cp echo Echo", 0)
            .says("Unknown module");
    }
    assert_eq!(sandbox.images(), BTreeMap::new());
}

#[test]
fn an_image_is_made_and_used_under_stress() {
    let sandbox = Sandbox::with_programs();
    let (line, expected) = ("launch -Xgc-stress:20 -cp one Surroundings", sandbox.java(PLAIN));
    assert_eq!(sandbox.oatmill(line), expected);
    let images = sandbox.images();
    assert_eq!([sandbox.oatmill(line), sandbox.oatmill(PLAIN)], [&*expected; 2]);
    assert_eq!((sandbox.images(), 1), (images.clone(), images.len()));
}

#[test]
fn signals_and_identity_hashes_are_as_without_an_image() {
    let sandbox = Sandbox::with_programs();
    let terminated = || {
        let mut command = sandbox.command("run -cp one Waits");
        let mut run = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap);
        let hash = lines.next().unwrap();
        output_of(Command::new("sh").args(["-c", &format!("kill {}", run.id())]));
        assert_eq!(lines.collect::<Vec<_>>(), ["hook"]);
        assert_eq!(run.wait().unwrap().code(), Some(143));
        hash
    };
    assert_eq!(terminated(), terminated());
    assert_eq!(sandbox.images().len(), 1);
}

#[test]
fn a_damaged_or_unwritable_image_costs_only_time() {
    let sandbox = Sandbox::with_programs();
    let echoes = || assert_eq!(sandbox.prints("-cp echo Echo a"), "[a]");
    echoes();
    let (image, _) = sandbox.images().pop_first().unwrap();
    let size = image.metadata().unwrap().size();
    sandbox.prints("-ea -cp echo Echo");
    let foreign = sandbox.images().into_keys().find(|other| *other != image).unwrap();
    let damages: [&dyn Fn(File); 4] = [
        &|file| file.write_all_at(&[0xcc; 64], size / 4).unwrap(),
        &|file| file.set_len(size / 2).unwrap(),
        &|file| file.set_len(0).unwrap(),
        &|_| _ = fs::copy(&foreign, &image).unwrap(),
    ];
    for damage in damages {
        damage(File::options().write(true).open(&image).unwrap());
        let damaged = sandbox.images();
        echoes();
        assert_ne!(sandbox.images(), damaged);
    }
    fs::remove_file(&image).unwrap();
    fs::create_dir(&image).unwrap();
    echoes();
}

#[test]
fn runs_that_race_leave_one_whole_image() {
    let sandbox = Sandbox::with_programs();
    let echo = || Run::of(&mut sandbox.command("run -cp echo Echo a"), 0).stdout;
    std::thread::scope(|scope| {
        for run in [(); 4].map(|()| scope.spawn(echo)) {
            assert_eq!(run.join().unwrap(), "[a]\n");
        }
    });
    let images = sandbox.images();
    assert_eq!((echo().as_str(), images.len()), ("[a]\n", 1));
    assert_eq!(sandbox.images(), images);
}

#[test]
fn images_belong_to_the_entry_of_the_base_module_and_are_few() {
    let sandbox = Sandbox::with_programs();
    sandbox.prints("-cp echo Echo");
    assert!(sandbox.run("cache list", 0).stdout.ends_with("jrt:java.base, with 1 boot image\n"));
    let (image, _) = sandbox.images().pop_first().unwrap();
    for number in 0..20 {
        fs::write(image.with_extension("").with_extension(format!("{number}.image")), "").unwrap();
    }
    sandbox.prints("-ea -cp echo Echo");
    assert!(sandbox.run("cache list", 0).stdout.ends_with("with 16 boot images\n"));
    sandbox.run("cache clean", 0).says("removed 1 entry");
    assert_eq!(sandbox.list(sandbox.entries()), [""; 0]);
}

#[test]
fn the_desktop_module_is_not_compiled_for_a_program_that_only_names_it() {
    let sandbox = Sandbox::with_programs();
    sandbox.program("own", "args.length > 0 ? java.awt.Color.RED.getRed() : 1");
    assert_eq!(sandbox.prints("--aot -cp own Main"), "1");
    assert!(sandbox.entry("own").is_some() && sandbox.entry("java.desktop").is_none());
}
