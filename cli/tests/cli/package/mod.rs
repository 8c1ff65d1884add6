//! `oatmill package`. Each package runs with the JDK hidden and the file system read-only.

use std::process::Command;

use oatmill_tests::{jdk_home, output_of};

use crate::sandbox::{Run, Sandbox};

/// It hides the folders that it is given up to `--`, and runs the rest.
const CONFINE: &str = r#"
while [ "$1" != -- ]; do mount -t tmpfs -o ro none "$1"; shift; done
for point in / /tmp /dev/shm "$HOME" "$PWD"; do mount -o remount,bind,ro "$(stat -c %m "$point")"; done
if touch written 2>/dev/null; then exit 99; fi
shift
exec env -i "$@"
"#;

impl Sandbox {
    /// Runs a line of variables, a command and its arguments.
    fn confined(&self, line: &str, status: i32) -> Run {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-euc", CONFINE, "sh"]).arg(jdk_home());
        unshare.args(["/usr/share/java", "--"]).args(line.split(' '));
        Run::of(unshare.current_dir(self.path(".")), status)
    }
}

#[test]
fn a_dex_program_runs_in_an_open_world() {
    let sandbox = Sandbox::new();
    sandbox.apk("package/Open.java");
    sandbox.write("resources/notes/resource.txt", "found");
    sandbox
        .run("package -o out/open -Dbuilt.in=yes -Xmx64m -cp app.apk:resources Open", 0)
        .says("java.base");
    assert_eq!(sandbox.list("out"), ["open"]);
    for locale in ["C", "C.UTF-8"] {
        assert_eq!(
            sandbox.confined(&format!("LC_ALL={locale} out/open -version @é"), 0).stdout,
            "[-version, @é] yes 64\ntrue\n3000000 found\n9 2147483647\n{\"a\":1} true\nchild\n43\n\
             java.sql.Date (its module is left out: package the program with --add-modules java.sql)\n"
        );
    }
    let mut notices = Command::new(sandbox.path("out/open"));
    let notices = notices.env("OATMILL_NOTICES", "1").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&notices).contains("==> java.base/"));
}

#[test]
fn what_cannot_be_packaged_is_refused() {
    let sandbox = Sandbox::with_echo();
    for (arguments, status, message) in [
        ("-cp echo Echo", 2, "-o FILE"),
        ("-o a -cp echo Echo one", 2, "put `--` before \"one\""),
        ("-o a -p mods -m app", 2, "\"-p\" names files"),
        ("-o a -version", 2, "name -jar FILE"),
        ("-o a -cp echo:absent Echo", 1, "\"absent\" is no folder"),
        ("-o a -cp echo --add-modules java.none Echo", 1, "no module \"java.none\""),
        ("-o a -cp echo Absent", 1, "has no class \"Absent\""),
        ("-o echo -cp echo Echo", 1, "directory"),
    ] {
        sandbox.run(&format!("package {arguments}"), status).says(message);
    }
    assert_eq!(sandbox.list("."), ["app", "echo", "lib"]);
}

#[test]
#[ignore = "it takes a minute; tests/run --tools runs it"]
fn tools_run_and_their_bytes_do_not_depend_on_the_builder() {
    let sandbox = Sandbox::new();
    sandbox.run("package -o javac -m jdk.compiler/com.sun.tools.javac.Main", 0);
    sandbox.write("Bad.java", "class Bad { int size = java.util.List.of(1).get(0).toString(); }");
    let said =
        Command::new("javac").arg("Bad.java").current_dir(sandbox.path(".")).output().unwrap();
    assert_eq!(sandbox.confined("./javac Bad.java", 1).stderr.as_bytes(), said.stderr);
    sandbox.write(
        "Good.java",
        "class Good { Runnable task = () -> System.out.println(this + \"!\"); }",
    );
    for (javac, folder) in [("javac".into(), "expected"), (sandbox.path("javac"), "actual")] {
        output_of(
            Command::new(javac)
                .args(["--release", "11", "-d", folder, "Good.java"])
                .current_dir(sandbox.path(".")),
        );
    }
    assert!(sandbox.read("actual/Good.class") == sandbox.read("expected/Good.class"));

    // This one may have no jmods.
    let jdk = std::env::var("OATMILL_JDK_25").unwrap();
    sandbox.run(&format!("package -o jar --jdk {jdk} -m jdk.jartool/sun.tools.jar.Main"), 0);
    assert!(sandbox.confined("./jar --version", 0).stdout.starts_with("jar 25"));

    let query = "-url jdbc:h2:mem:a -sql SELECT(SUM(X))FROM(SYSTEM_RANGE(1,100))";
    let h2 = format!("-cp /usr/share/java/h2.jar org.h2.tools.Shell -- {query}");
    sandbox.run(&format!("package -o h2 {h2}"), 0);
    assert_eq!(sandbox.confined(&format!("./h2 {query}"), 0).lines("5"), ["5050"]);
    let mut again = sandbox.command(&format!("package -o deeper/other {h2}"));
    Run::of(again.env("LANG", "C").env("TZ", "Asia/Tokyo").env("USER", "builder-secret"), 0);
    assert!(sandbox.read("h2") == sandbox.read("deeper/other"));
}
