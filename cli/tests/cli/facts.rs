//! Code that rests on facts: when it is admitted, and when it is withdrawn.

use std::process::Command;

use crate::sandbox::{Run, Sandbox};

const MAIN: &str = r#"
    class Price { static int amount() { return 100; } }
    class Main {
        public static void main(String[] args) {
            try {
                int sum = 0;
                for (int turn = 0; turn < 2; turn++) sum += Price.amount();
                System.out.print(sum);
            } catch (SecurityException e) {
                System.out.print("refused");
            }
        }
    }"#;

impl Sandbox {
    /// `made/0` has a program whose `main` inlines `Price.amount`, and `made/1` another `Price`.
    fn with_two_prices() -> Self {
        let sandbox = Self::new();
        let other = "class Price { static int amount() { return 1; } }";
        sandbox.make(&[("Main.java", MAIN), ("Price.java", other)]);
        sandbox
    }

    fn jdk_tool(&self, line: &str) {
        let mut words = line.split(' ');
        let mut tool = Command::new(words.next().unwrap());
        Run::of(tool.args(words).current_dir(self.path(".")), 0);
    }
}

#[test]
fn an_inlined_class_that_fails_its_signature_is_refused() {
    let sandbox = Sandbox::with_two_prices();
    sandbox.jar("app.jar", "made/0", "Main-Class: Main");
    let store = "-keystore keys.p12 -storepass throwaway";
    sandbox.jdk_tool(&format!("keytool -genkeypair {store} -alias test -keyalg EC -dname CN=test"));
    sandbox.jdk_tool(&format!("jarsigner {store} app.jar test"));
    assert_eq!(sandbox.launch("--aot -jar app.jar", 0).stdout, "200");
    sandbox.jdk_tool("jar uf app.jar -C made/1 Price.class");
    assert_eq!(sandbox.launch("--aot -jar app.jar", 0).stdout, "refused");
}

#[test]
fn the_loader_chooses_among_the_versions_in_a_jar() {
    let sandbox = Sandbox::with_two_prices();
    sandbox.write("made/0/META-INF/versions/11/Price.class", sandbox.read("made/1/Price.class"));
    sandbox.jar("app.jar", "made/0", "Main-Class: Main\nMulti-Release: true");
    for (property, sum) in
        [("unrelated=1", "2"), ("version=8", "200"), ("enableMultiRelease=false", "200")]
    {
        let run = sandbox.launch(&format!("--aot -Djdk.util.jar.{property} -jar app.jar"), 0);
        assert_eq!((&*run.stdout, &*run.stderr), (sum, ""), "{property}");
    }
}

/// The runtime tests show that the programs come out right. This shows that they are put to the test.
#[test]
fn the_jit_withdraws_code_whose_facts_have_ended() {
    let sandbox = Sandbox::new();
    let sources = [
        ("LateOverride.java", include_str!("../../../tests/runtime/facts/LateOverride.java")),
        ("ChangedFinal.java", include_str!("../../../tests/runtime/facts/ChangedFinal.java")),
    ];
    sandbox.make(&sources);
    let withdrawn = |program: &str| {
        let run = sandbox.launch(&format!("--no-oat -Xbatch -verbose:jit -cp {program}"), 0);
        let lines = run.stderr.lines().filter(|line| line.contains(": withdrawn at "));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    let overridden = withdrawn("made/0 LateOverride");
    for method in ["inALoop", "outer", "underLocks", "withObjects", "lambda$inAnotherThread$0"] {
        assert!(overridden.contains(&format!("LateOverride.{method}(")), "{method}\n{overridden}");
    }
    let changed = withdrawn("made/1 ChangedFinal");
    assert!(changed.contains("ChangedFinal.STEP is constant"), "{changed}");
}
