//! A home outlasts changes to what it was made from.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;
use std::time::SystemTime;
use std::{env, thread};

use oatmill_tests::{jdk_home, output_of};

use super::{HANDING_OVER, WHICH_VM, printed_path};
use crate::sandbox::{Run, Sandbox};

fn inode(file: &Path) -> u64 {
    file.metadata().unwrap().ino()
}

#[test]
fn there_is_one_home_however_it_is_asked_for() {
    let sandbox = Sandbox::new();
    let homes = thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| sandbox.home())).map(|thread| thread.join().unwrap())
    });
    let (home, java) = (&homes[0], homes[0].join("bin/java"));
    assert!(homes.iter().all(|other| other == home), "{homes:?}");
    let first = java.metadata().unwrap();

    let path = env::join_paths([home.join("bin")]).unwrap();
    assert_eq!(&printed_path(sandbox.home_command().env("JAVA_HOME", home)), home);
    assert_eq!(
        &printed_path(sandbox.home_command().env_remove("JAVA_HOME").env("PATH", path)),
        home
    );
    assert_eq!(&printed_path(sandbox.home_command().arg("--jdk").arg(home)), home);
    assert_eq!(sandbox.list("data/oatmill").len(), 1);
    // Any change to the file would cost its boot images.
    let last = java.metadata().unwrap();
    assert_eq!((last.ino(), last.ctime_nsec()), (first.ino(), first.ctime_nsec()));

    fs::remove_file(home.join("lib")).unwrap();
    fs::remove_file(home.join("bin/javac")).unwrap();
    fs::hard_link(&java, home.join(".partial")).unwrap();
    sandbox.home();
    assert!(home.join("lib/modules").exists());
    assert_eq!(inode(&home.join("bin/javac")), first.ino());
}

#[test]
fn a_home_is_private() {
    let sandbox = Sandbox::new();
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode));
    fs::create_dir_all(sandbox.path("data/oatmill")).unwrap();
    for folder in ["data", "data/oatmill"] {
        set_mode(folder, 0o777).unwrap();
        Run::of(&mut sandbox.home_command(), 1).says("other users can write to");
        set_mode(folder, 0o755).unwrap();
    }
    let home = sandbox.home();
    for folder in [&home, home.parent().unwrap()] {
        assert_eq!(folder.metadata().unwrap().mode() & 0o777, 0o700);
    }
    Run::of(sandbox.home_command().env("XDG_DATA_HOME", "/dev/null"), 1).says("set XDG_DATA_HOME");
    Run::of(sandbox.home_command().args(["--jdk", "app"]), 1).says("is not a JDK");
}

#[test]
fn the_launchers_follow_an_upgrade_of_oatmill() {
    let sandbox = Sandbox::with_echo();
    // A file that this process had written could be busy, as other tests fork meanwhile.
    output_of(sandbox.with_home(&jdk_home(), "cp", "").args([env!("CARGO_BIN_EXE_oatmill"), "."]));
    let installed = sandbox.path("oatmill");
    let home = printed_path(&mut sandbox.with_home(&jdk_home(), &installed, "home"));
    let [java, javac] = ["bin/java", "bin/javac"].map(|name| home.join(name));
    let ask =
        || Run::of(&mut sandbox.tool(&home, &format!("java {WHICH_VM} $java.home")), 0).stdout;
    let expected = format!("[oatmill][{}]\n", home.display());

    File::open(&installed).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(ask(), expected);
    assert_eq!(java.metadata().unwrap().mtime(), 0);
    assert_eq!(inode(&javac), inode(&java));

    fs::remove_file(installed).unwrap();
    assert_eq!(ask(), expected);
}

#[test]
fn a_home_follows_its_jdk() {
    let sandbox = Sandbox::new();
    let jdk = sandbox.path("jdk");
    sandbox.write("jdk/release", "JAVA_VERSION=\"17\"");
    sandbox.write("jdk/lib/modules", "");
    sandbox.write("jdk/old", "");
    sandbox.write("jdk/bin/jar", "");
    symlink("/bin/echo", jdk.join("bin/java")).unwrap();
    let make = || printed_path(sandbox.home_command().env("JAVA_HOME", &jdk));
    let home = make();

    fs::rename(jdk.join("old"), jdk.join("new")).unwrap();
    fs::rename(jdk.join("bin/jar"), jdk.join("bin/vendors-own")).unwrap();
    assert_eq!(make(), home);
    assert_eq!(sandbox.list(home.join("bin")), ["java", "vendors-own"]);
    assert!(home.join("bin/vendors-own").is_symlink());
    assert!(home.join("new").exists() && !home.join("old").is_symlink());

    // A runtime that cannot start, and then a release that oatmill does not know.
    for (release, cause) in [("17", "cannot read the JDK's classes"), ("99", "has version \"99\"")]
    {
        sandbox.write("jdk/release", format!("JAVA_VERSION=\"{release}\""));
        let run = Run::of(&mut sandbox.tool(&home, "java -Xint Main"), 0);
        assert_eq!(run.says(HANDING_OVER).says(cause).stdout, "-Xint Main\n");
    }

    fs::remove_dir_all(&jdk).unwrap();
    Run::of(&mut sandbox.tool(&home, "java Main"), 1).says("is gone; set JAVA_HOME");
    let path = env::join_paths([home.join("bin"), jdk_home().join("bin")]).unwrap();
    let next = printed_path(sandbox.home_command().env("JAVA_HOME", &home).env("PATH", path));
    assert_eq!(next, sandbox.home());
}
