//! What is compiled, and where it goes.

use oatmill_compiler::{Isa, Pass};
use oatmill_oat::Role;
use oatmill_tests::compile_sources;

use crate::sandbox::{Run, Sandbox, method_names};

#[test]
fn a_lambdas_class_is_compiled_but_not_counted() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("compile app -o app.oat --verify-ir --strict", 0);
    assert_eq!(run.stderr, "7 of 7 methods compiled\nwrote \"app.oat\"\n");
    assert_eq!(run.stdout, "");
    let names = method_names(&sandbox.oat("app.oat"));
    assert!(
        names.iter().any(|name| name.starts_with("Shop$$Lambda$") && name.ends_with("getAsInt()I"))
    );
}

#[test]
fn class_paths_join_by_colons_or_as_arguments() {
    let sandbox = Sandbox::new();
    sandbox.jar("lib.jar", "lib", "");
    sandbox.run("compile app:lib.jar -o a.oat", 0).says("8 of 8 methods");
    sandbox.run("compile app lib.jar -o b.oat", 0);
    assert!(sandbox.read("a.oat") == sandbox.read("b.oat"));
}

#[test]
fn the_spellings_of_dex2oat_work() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app lib --target aarch64 -o ours.oat", 0);
    let run = sandbox.run(
        "compile --dex-file=app --dex-file=lib --instruction-set=arm64 --oat-file=theirs.oat \
         --profile-file=app.prof --dump-timings --dump-pass-timings",
        0,
    );
    assert_eq!(run.says("compiling without it").lines("Link:").len(), 1);
    assert!(sandbox.read("ours.oat") == sandbox.read("theirs.oat"));
}

#[test]
fn a_library_is_resolved_against_and_recorded_but_not_compiled() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("compile app --library lib -o a.oat --print-after resolve", 0);
    assert!(run.says("7 of 7 methods").stdout.contains("get Supplier.margin:I {offset="));
    let file = sandbox.oat("a.oat");
    let roles: Vec<_> = file.header().inputs.iter().map(|input| input.role).collect();
    assert_eq!(roles, [Role::Library, Role::Input, Role::Library]);
}

#[test]
fn bytes_and_printed_ir_are_the_same_for_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let compile = |threads| {
        let flags =
            "--only java.time.format.* --only java.util.regex.* --print-after BBOpt --strict";
        let run = sandbox.run(&format!("compile -j{threads} {flags} -o out.oat"), 0);
        assert!(run.lines("function").len() > 100 && run.lines("; java").len() > 500);
        (run.stdout, sandbox.read("out.oat"))
    };
    let alone = compile(1);
    assert!(compile(2) == alone && compile(7) == alone);
}

#[test]
fn a_method_that_repeats_another_gets_the_code_that_it_would_get_alone() {
    let sandbox = Sandbox::new();
    let compile = "compile --only java.util.Collections$* --target all -j1 --strict";
    sandbox.run(&format!("{compile} -o shared --timings-out shared.json"), 0);
    sandbox.run(&format!("{compile} -o alone --timings-out alone.json --verify-ir"), 0);
    for file in sandbox.list("alone") {
        assert!(sandbox.read(&format!("shared/{file}")) == sandbox.read(&format!("alone/{file}")));
    }
    let [shared, alone] = ["shared.json", "alone.json"].map(|it| calls(&sandbox, it, "Assemble"));
    assert!(shared < alone * 19 / 20, "{shared} of {alone}");
}

/// How often a stage ran, by a JSON report.
fn calls(sandbox: &Sandbox, report: &str, stage: &str) -> u64 {
    let report = sandbox.json(report);
    let row = report["stages"].as_array().unwrap().iter().find(|row| row["name"] == stage);
    row.unwrap()["calls"].as_u64().unwrap()
}

#[test]
fn several_targets_go_into_a_folder_as_each_would_alone() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app --target all --target x86_64 -o new/out --timings-out all.json", 0);
    assert_eq!(sandbox.list("new/out"), ["aarch64.oat", "riscv64.oat", "s390x.oat", "x86_64.oat"]);
    sandbox
        .run("compile app --target s390x-unknown-linux-gnu -o one.oat --timings-out one.json", 0);
    assert_eq!(sandbox.oat("one.oat").isa(), Isa::S390x);
    assert!(sandbox.read("one.oat") == sandbox.read("new/out/s390x.oat"));

    let front_end_calls = |report| calls(&sandbox, report, "BuildMIRGraph");
    assert_eq!(front_end_calls("all.json"), front_end_calls("one.json"));
}

#[test]
fn the_cache_gets_native_code_and_one_entry_for_each_job() {
    let sandbox = Sandbox::new();
    let folder = format!("cache/{}", Isa::host().unwrap());
    sandbox.run("compile app", 0);
    sandbox.run("compile ./app/", 0);
    let [_index, file] = &sandbox.list(&folder)[..] else { panic!("{:?}", sandbox.list(&folder)) };
    assert!(file.starts_with("app-") && file.ends_with(".oat"), "{file}");

    sandbox.run("compile app --cpu native -o native.oat", 0);
    sandbox.run("compile app --cpu baseline -o baseline.oat", 0);
    sandbox.run("compile app -o default.oat", 0);
    assert!(sandbox.read(&format!("{folder}/{file}")) == sandbox.read("native.oat"));
    assert!(sandbox.read("default.oat") == sandbox.read("baseline.oat"));

    sandbox.run("compile app --only *.stock", 0);
    assert_eq!(sandbox.list(&folder).len(), 4);
    sandbox.run("compile app --target all", 0);
    assert_eq!(sandbox.list("cache").len(), Isa::ALL.len());
}

#[test]
fn without_a_class_path_java_base_is_compiled() {
    let sandbox = Sandbox::new();
    sandbox.run("compile --only java.lang.String.length", 0).says("/java.base-");
}

#[test]
fn without_a_jdk_the_sample_is_compiled_and_it_is_that_of_its_source() {
    let sandbox = Sandbox::new();
    let without_jdk = |arguments: &str, status| {
        Run::of(sandbox.command(arguments).env_remove("JAVA_HOME").env("PATH", ""), status)
    };
    let run = without_jdk("compile --strict --print-after BuildMIRGraph", 0);
    run.says("no JDK was found").says("5 of 5 methods compiled").says("/Sample-");
    without_jdk("compile jrt:java.base", 1).says("there is no JDK");

    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/sample/Sample.java");
    compile_sources(&[source], &sandbox.path("fresh")).remove(0).unwrap();
    assert_eq!(without_jdk("compile fresh/0 --print-after BuildMIRGraph", 0).stdout, run.stdout);
}

#[test]
fn only_selects_by_name_or_by_descriptor() {
    let sandbox = Sandbox::new();
    let selected = |flags: &str| {
        sandbox.run(&format!("compile app -o a.oat {flags}"), 0).says("skipped");
        method_names(&sandbox.oat("a.oat"))
    };
    assert_eq!(selected("--only Shop.total"), ["Shop.total(JLSupplier;)J", "Shop.total([I)I"]);
    assert_eq!(selected("--only *.total([I)I --only S*ck"), ["Shop.stock()I", "Shop.total([I)I"]);
    for patterns in ["--only total", "--exclude *"] {
        let run = sandbox.run(&format!("compile app -o a.oat {patterns}"), 0);
        run.says("warning: the patterns select no method");
    }
}

#[test]
fn the_speed_filter_skips_what_is_likely_to_run_once() {
    let sandbox = Sandbox::new();
    let method = |name, start, length| {
        format!("static void {name}() {{ {start} {} }}", "x *= 3;".repeat(length))
    };
    let branch = "if (x == 0) return;";
    let methods =
        [method("flat", "", 200), method("branchy", branch, 200), method("huge", branch, 2600)];
    sandbox.write("T.java", format!("class T {{ static int x = 1; {} }}", methods.concat()));
    compile_sources(&[sandbox.path("T.java")], &sandbox.path("t")).remove(0).unwrap();
    sandbox
        .run("compile t/0 --compiler-filter speed -o t.oat", 0)
        .says("2 of 5 methods compiled, 3 skipped");
    assert_eq!(method_names(&sandbox.oat("t.oat")), ["T.<init>()V", "T.branchy()V"]);
}

#[test]
fn quick_and_disable_pass_leave_passes_out() {
    let sandbox = Sandbox::new();
    let passes = |flags: &str| {
        let run = sandbox
            .run(&format!("compile app -o a.oat --only *.total([I)I --print-after all {flags}"), 0);
        run.lines("; after ").concat().replace("; after", "")
    };
    let all: String = Pass::all().map(|pass| format!(" {pass}")).collect();
    let all = all.replace(" LocalOpt", "");
    assert_eq!(passes(""), all);
    assert_eq!(passes("--opt quick"), " BuildMIRGraph Resolve Intrinsics LocalOpt");
    assert_eq!(
        passes("--disable-pass bbopt --disable-pass MIROpt:ConstantProp"),
        all.replace(" BBOpt", "").replace(" ConstantProp", "")
    );
}
