//! The JIT's options, and what it says. The runtime tests check the code that it makes.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use oatmill_tests::{jdk_home, output_of};

use crate::sandbox::{Run, Sandbox, class_files};

const OFTEN: &str = "Hot.often(LHot$Step;I)I";

/// `Hot` as a JAR, and what it prints on `java`.
static PROGRAM: LazyLock<(Vec<u8>, String)> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.write("Hot.java", include_str!("Hot.java"));
    let tool = |name, arguments: &[&str]| {
        output_of(
            Command::new(jdk_home().join(name)).args(arguments).current_dir(sandbox.path(".")),
        )
    };
    tool("bin/javac", &["-d", "hot", "Hot.java"]);
    sandbox.jar("hot.jar", "hot", "Main-Class: Hot");
    (sandbox.read("hot.jar"), tool("bin/java", &["-jar", "hot.jar"]))
});

/// Runs it, and waits for each compilation.
#[track_caller]
fn run(options: &str, argument: &str) -> Run {
    let (sandbox, (jar, expected)) = (Sandbox::new(), &*PROGRAM);
    sandbox.write("hot.jar", jar);
    let run = sandbox.launch(&format!("--no-oat -Xbatch {options} -jar hot.jar {argument}"), 0);
    assert!(run.stdout.starts_with(expected), "{}", run.stdout);
    run
}

/// What each line of `-verbose:jit` about `Hot` names.
fn compiled(run: &Run) -> Vec<&str> {
    let subjects =
        run.stderr.lines().filter_map(|line| line.split_once("s][jit] ")?.1.split_once(": "));
    subjects.map(|(subject, _)| subject).filter(|subject| subject.starts_with("Hot")).collect()
}

#[test]
fn hot_methods_and_a_long_loop_are_compiled_and_cold_ones_are_not() {
    let run = run("-verbose:jit", "");
    let compiled = compiled(&run);
    assert!(compiled.contains(&OFTEN), "{compiled:?}");
    let is_loop = |it: &&str| it.starts_with("Hot.main([Ljava/lang/String;)V from its loop at ");
    assert_eq!(compiled.iter().copied().filter(is_loop).count(), 1, "{compiled:?}");
    assert!(!compiled.contains(&"Hot.once()I"), "{compiled:?}");
}

#[test]
fn baseline_code_that_stays_hot_is_optimised() {
    let sandbox = Sandbox::new();
    // The loop is in stored code, so no other method takes the lambda in.
    sandbox
        .program("squares", "java.util.stream.IntStream.range(0, 1000).map(it -> it * it).sum()");
    let options = "--no-oat -Xbatch -verbose:jit -Xjitbaseline -Xjitthreshold:100";
    let run = sandbox.launch(&format!("{options} -cp squares Main"), 0);
    assert_eq!(run.stdout.trim_end(), "332833500");
    let tiers =
        run.stderr.lines().filter_map(|line| line.split_once("applyAsInt(I)I")?.1.split_once(':'));
    assert_eq!(Vec::from_iter(tiers.map(|it| it.0)), [" in baseline code", ""]);
}

#[test]
fn only_a_long_method_has_baseline_code_while_it_is_compiled_speculatively() {
    let (stopgap, last) = (" in baseline code", " in speculative code");
    for (steps, expected) in [(100, &[last][..]), (300, &[stopgap, last])] {
        let sandbox = Sandbox::new();
        let body = "it = it * 31 + 7;".repeat(steps);
        let sum =
            format!("java.util.stream.IntStream.range(0, 1000).map(it -> {{ {body} return it; }})");
        sandbox.program("steps", &format!("{sum}.sum()"));
        let options = "--no-oat -Xbatch -verbose:jit -Xjitspeculate -Xjitthreshold:100";
        let run = sandbox.launch(&format!("{options} -cp steps Main"), 0);
        let step = |it: i32, _| it.wrapping_mul(31).wrapping_add(7);
        let sum = (0..1000).map(|it| (0..steps).fold(it, step)).fold(0, i32::wrapping_add);
        assert_eq!(run.stdout.trim_end(), sum.to_string());
        let tiers =
            run.stderr.lines().filter_map(|line| line.split_once("$0(I)I")?.1.split_once(':'));
        assert_eq!(Vec::from_iter(tiers.map(|it| it.0)), expected, "{steps} steps");
    }
}

#[test]
fn with_a_threshold_of_zero_each_method_is_compiled_before_it_runs() {
    let run = run("-verbose:jit -Xjitthreshold:0", "");
    let main = "Hot.main([Ljava/lang/String;)V";
    // The others are inlined, and so never called.
    assert_eq!(compiled(&run), [main, "Hot$Twice.<init>()V", "Hot$Twice.next(I)I"]);
}

#[test]
fn it_is_silent_unless_asked_and_can_be_turned_off() {
    for options in ["", "-verbose:jit -Xusejit:false", "-verbose:jit -Xint"] {
        assert!(!run(options, "").stderr.contains("jit]"), "{options}");
    }
    assert!(compiled(&run("-verbose:gc,jit -Xusejit:false -Xusejit:true", "")).contains(&OFTEN));
}

#[test]
fn a_full_cache_costs_one_warning() {
    let run = run("-verbose:jit -Xjitthreshold:0 -Xjitmaxsize:16", "");
    assert_eq!(run.stderr.matches("the code cache is full").count(), 1, "{}", run.stderr);
    assert_eq!(compiled(&run), [""; 0]);
}

#[test]
fn no_mapping_can_be_both_written_and_run() {
    let run = run("-verbose:jit", "maps");
    let (_, after) = run.stderr.split_once(" bytes at 0x").unwrap();
    let hex = |text| u64::from_str_radix(text, 16).unwrap();
    let code = hex(after.split_once(',').unwrap().0);
    let mut holds_code = false;
    for line in run.stdout.lines().skip(1) {
        let fields: Vec<_> = line.split(' ').collect();
        let ((start, end), permissions) = (fields[0].split_once('-').unwrap(), fields[1]);
        assert!(!permissions.contains('w'), "{line}");
        holds_code |= (hex(start)..hex(end)).contains(&code);
    }
    assert!(holds_code, "{}", run.stdout);
}

#[test]
fn timings_break_down_its_work() {
    let run = run("--timings", "");
    run.says(" methods and 1 loops, ")
        .says("MIROpt:Inline:")
        .says("RegisterAllocation:")
        .says("Link:");
}

#[test]
fn a_bad_value_is_wrong_usage() {
    let sandbox = Sandbox::new();
    sandbox.launch("-Xjitthreshold:65536 Shop", 2).says("needs a number from 0 to 65535");
    sandbox.launch("-Xusejit:no Shop", 2).says("needs true or false");
}

/// Starts `Sorts` with a move after each sample, and gives the JIT's log as it comes.
fn start_sorts(sandbox: &Sandbox, options: &str) -> (Child, impl Iterator<Item = String> + use<>) {
    // The timer ends a program whose log never has what the test waits for.
    let always = "--aot -XX:SelfDestructTimer=4 -Xjitsamples:1 -verbose:jit";
    let mut command = sandbox.launcher(&format!("{always} {options} Sorts"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    (child, log)
}

#[test]
fn hot_stored_code_moves_up_while_other_threads_run_it() {
    let sandbox = Sandbox::new();
    sandbox.write_classes("sorts", &class_files(&["jit/Sorts.java"]));
    let (child, mut log) = start_sorts(&sandbox, "-cp sorts");
    let mut awaited = vec!["[jit] Sorts.", "[jit] java.util.TreeMap.", "[jit] java.lang."];
    while !awaited.is_empty() {
        let line = log.next().expect("it goes on until it is told");
        awaited.retain(|start| !line.contains(start));
    }
    sandbox.write("stop", "");
    log.for_each(drop);
    let mut java = Command::new(jdk_home().join("bin/java"));
    let expected = output_of(java.args(["-cp", "sorts", "Sorts"]).current_dir(sandbox.path(".")));
    assert_eq!(child.wait_with_output().unwrap().stdout, expected.as_bytes());
}

/// Runs `Guesses`, whose code is all speculative, and gives what the JIT has said of one method.
fn explain(method: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write_classes("guesses", &class_files(&["jit/Guesses.java"]));
    let options =
        format!("--no-oat -Xbatch -Xjitspeculate -verbose:jit -Xjitexplain:Guesses.{method}");
    // Or else the JDK would make a form for each handle, into which its method would be inlined.
    let shared_forms = "-Djava.lang.invoke.MethodHandle.CUSTOMIZE_THRESHOLD=-1";
    let run = sandbox.launch(&format!("{options} {shared_forms} -cp guesses Guesses"), 0);
    assert_eq!(run.stdout, "10498000 240000 100000\n");
    let is_wanted =
        |line: &&str| !line.contains("[jit]") || line.contains(&format!("Guesses.{method}"));
    run.stderr.lines().filter(is_wanted).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_guess_that_fails_is_not_made_again() {
    let log = explain("rarely");
    let (first, second) = log.split_once("as its guesses have failed").expect(&log);
    assert!(first.contains("assume unreached {enters"), "{first}");
    assert!(second.contains("in speculative code") && !second.contains("unreached"), "{second}");
}

#[test]
fn a_guess_that_fails_on_a_full_heap_leaves_no_lock_held() {
    let sandbox = Sandbox::new();
    sandbox.write_classes("late", &class_files(&["jit/LateAllocation.java"]));
    let options = "--no-oat -Xbatch -Xjitspeculate -Xjitthreshold:250 -Xmx8m";
    let run = sandbox.launch(&format!("{options} -cp late LateAllocation"), 0);
    let expected = "still open: 0\nthe caller's lock is held: true\n".to_owned();
    assert_eq!(run.stdout, expected + &"held: false\n".repeat(3));
}

#[test]
fn a_call_site_is_inlined_until_it_gets_another_target() {
    let log = explain("throughSite");
    let (first, second) = log.split_once("that a call site keeps its target").expect(&log);
    assert!(first.contains("Guesses.one(I)I is inlined"), "{first}");
    assert!(second.contains("Guesses.two(I)I is inlined"), "{second}");
    assert!(!log.contains("= call"), "{log}");
}

#[test]
fn a_box_that_only_a_trap_needs_is_not_made() {
    let log = explain("boxing");
    assert!(log.contains("box java.lang.Integer") && !log.contains("= new"), "{log}");
}

#[test]
fn a_way_out_that_only_a_trap_has_taken_counts_as_seen() {
    let sandbox = Sandbox::new();
    sandbox.write_classes("nest", &crate::sandbox::class_files(&["jit/Nest.java"]));
    let run = sandbox.launch("--no-oat -Xbatch -Xjitspeculate -verbose:jit -cp nest Nest", 0);
    assert_eq!(run.stdout, "50526634880\n");
    assert!(run.stderr.matches("withdrawn").count() <= 2, "{}", run.stderr);
}
