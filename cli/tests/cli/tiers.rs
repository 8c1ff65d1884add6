//! Which tier each method gets, and how that is shown.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sandbox::Sandbox;

const SOURCE: &str = "class T {
    static int[] table = new int[9];
    static { for (int i = 0; i < table.length; i++) table[i] = i; }
    int x;
    int getter() { return x; }
    static int loop(int n) { int sum = 0; while (n > 0) sum += n--; return sum; }
    static int recur(int n) { return n < 2 ? n : recur(n - 1) + 1; }
    static int mix(int a) { a ^= a << 13; a ^= a >>> 17; a ^= a << 5; return a * 3 + 1; }
    static String calls(Object o) { return o.toString().trim(); }
    static int locks(Object o) { synchronized (o) { return o.hashCode(); } }
    static void fails(int n) { while (true) if (n-- < 0) throw new Error(); }
}";

impl Sandbox {
    fn with_source(source: &str) -> Self {
        let sandbox = Self::new();
        sandbox.make(&[("T.java", source)]);
        sandbox
    }

    /// The names of each tier's methods.
    fn tiers(&self, flags: &str) -> BTreeMap<String, String> {
        self.run(&format!("compile made/0 --strict -o t.oat {flags}"), 0);
        let listed: Value = self.run("dump t.oat --list-methods --json", 0).stdout.parse().unwrap();
        let mut tiers = BTreeMap::<String, String>::new();
        for method in listed["methods"].as_array().unwrap() {
            let name = method["name"].as_str().unwrap().split(['.', '(']).nth(1).unwrap();
            *tiers.entry(method["tier"].as_str().unwrap().into()).or_default() +=
                &format!("{name} ");
        }
        tiers
    }
}

#[test]
fn each_level_gives_the_optimiser_its_own_methods() {
    let sandbox = Sandbox::with_source(SOURCE);
    let default = sandbox.tiers("");
    assert_eq!(default["optimized"], "loop mix recur ");
    assert_eq!(default["baseline"], "<clinit> calls fails locks ");
    assert_eq!(default["trivial"], "<init> getter ");
    assert!(sandbox.tiers("--opt quick").keys().eq(["baseline", "trivial"]));
    assert!(sandbox.tiers("--opt full").keys().eq(["optimized", "trivial"]));
    for target in ["aarch64", "riscv64", "s390x"] {
        assert_eq!(sandbox.tiers(&format!("--target {target}")), default, "{target}");
    }
}

#[test]
fn a_profile_decides_for_the_classes_that_it_has_watched() {
    let sandbox = Sandbox::with_source(SOURCE);
    sandbox.write("own.txt", "HLT;->calls(Ljava/lang/Object;)Ljava/lang/String;\n");
    assert_eq!(sandbox.tiers("--profile own.txt")["optimized"], "calls ");
    sandbox.write("other.txt", "HLU;->run()V\n");
    assert_eq!(sandbox.tiers("--profile other.txt"), sandbox.tiers(""));
}

#[test]
fn the_report_and_the_statistics_agree_on_the_tiers() {
    let sandbox = Sandbox::with_source(SOURCE);
    let run = sandbox.run("compile made/0 -o t.oat --timings --timings-out t.json", 0);
    assert!(run.stdout.contains("optimized       3 methods"), "{}", run.stdout);
    let report: Value = serde_json::from_slice(&sandbox.read("t.json")).unwrap();
    let stats: Value = sandbox.run("dump t.oat --stats --json", 0).stdout.parse().unwrap();
    let sums = |tiers: &Value| {
        let row = |it: &Value| {
            (it["name"].to_string(), ["methods", "bytecode_bytes"].map(|key| it[key].clone()))
        };
        BTreeMap::from_iter(tiers.as_array().unwrap().iter().map(row))
    };
    assert_eq!(sums(&report["by_tier"]), sums(&stats["tiers"]));
    assert_eq!(sums(&stats["tiers"]).len(), 3);
}

/// Its handler would have a phi for each variable, with an input from each call.
#[test]
fn a_method_that_would_take_the_optimiser_quadratic_time_is_not_optimised() {
    let each = |statement: &str| {
        String::from_iter((0..1000).map(|it| statement.replace('#', &it.to_string())))
    };
    let sandbox = Sandbox::with_source(&format!(
        "class T {{
            static int count;
            static Object make(int size) {{ return new int[size]; }}
            static void take(Object item) {{ count++; }}
            static int wide(int size) {{ {} try {{ {} }} catch (RuntimeException e) {{ {} }} return count; }}
            public static void main(String[] args) {{ System.out.println(wide(1) + \" \" + wide(-1)); }}
        }}",
        each("Object v# = null;"),
        each("v# = make(size);"),
        each("take(v#);"),
    ));
    assert_eq!(sandbox.tiers("--opt full")["baseline"], "wide ");
    assert!(sandbox.read("t.oat").len() < 200_000);
    let run = sandbox.launch("--no-oat -Xjitthreshold:0 -Xgc-stress:64 -cp made/0 T", 0);
    assert_eq!(run.stdout, "0 1000\n");
}
