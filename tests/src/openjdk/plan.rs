//! What a description asks for: sources to build and classes to run.

use std::fs;
use std::path::PathBuf;

use super::description::Description;
use super::requires;

/// What a test needs beyond a plain VM.
pub(super) type Need = &'static str;

const HOTSPOT: Need = "HotSpot's own interfaces";
const AGENT: Need = "a native agent";
const PATCH: Need = "a changed class library";
const OTHER_VMS: Need = "only other VMs";

/// By how a word of an action starts.
const NEEDS: &[(&str, Need)] = &[
    ("-XX:+WhiteBoxAPI", HOTSPOT),
    ("-XX:+EnableJVMCI", HOTSPOT),
    ("java.base/java.", PATCH),
    ("-agentlib", AGENT),
    ("-agentpath", AGENT),
];

/// By an action's kind, or one of the options after its slashes.
const ACTION_NEEDS: &[(&str, Need)] = &[
    ("applet", "a person"),
    ("manual", "a person"),
    ("ignore", "to be mended"),
    ("native", "a native library"),
    ("bootclasspath", PATCH),
    ("module", PATCH),
];

/// Options that tune HotSpot are left out, so that runs which differ only in those are one.
const TUNING: &[&str] =
    &["-XX:", "-Xbatch", "-Xcomp", "-Xint", "-Xmixed", "-Xlog", "-Xmn", "-Xshare"];
/// These change what a program sees, and stay.
const VISIBLE: &[&str] = &[
    "AllowRedefinitionToAddDeleteMethods",
    "AutoBoxCacheMax",
    "BytecodeVerification",
    "DisableExplicitGC",
    "MaxDirectMemorySize",
    "MaxHeapSize",
    "MaxJavaStackTraceDepth",
    "MaxMetaspaceSize",
    "OmitStackTraceInFastThrow",
    "ShowCodeDetailsInExceptionMessages",
    "ShowHiddenFrames",
    "StackTraceInThrowable",
    "UnlockDiagnosticVMOptions",
];
/// The launcher's options whose value is the next word.
const WITH_VALUE: &[&str] = &[
    "-cp",
    "-classpath",
    "-p",
    "--module-path",
    "--add-exports",
    "--add-modules",
    "--add-opens",
    "--add-reads",
    "--limit-modules",
    "--patch-module",
    "--upgrade-module-path",
];
/// In seconds.
const USUAL_TIMEOUT: u32 = 120;

pub(super) struct Plan<'d> {
    pub(super) test: &'d Description,
    /// Folders of sources, and JARs.
    pub(super) libraries: Vec<PathBuf>,
    /// Options that open the JDK's modules to it, for the compiler and the VM.
    pub(super) access: Vec<String>,
    pub(super) builds: Vec<Build>,
    pub(super) runs: Vec<Run>,
}

pub(super) enum Build {
    /// Files in the test's folder, among the compiler's options.
    Files(Vec<String>),
    /// Classes by name, unless they have been built.
    Classes(Vec<String>),
    /// Classes that are to be missing.
    Clean(Vec<String>),
    /// Keeps a copy of the classes for the runs of this stage, as the next builds will change them.
    Snapshot(usize),
}

#[derive(PartialEq)]
pub(super) struct Run {
    /// `main`, `testng`, `junit`, `shell`, or `driver` for one that only prepares for the others.
    pub(super) kind: String,
    pub(super) options: Vec<String>,
    /// Or the script.
    pub(super) class: String,
    pub(super) args: Vec<String>,
    /// How many [snapshots](Build::Snapshot) come before it.
    pub(super) stage: usize,
    pub(super) timeout: u32,
    pub(super) must_fail: bool,
    /// The file of the security manager's policy, and whether the JDK's own is in force too.
    pub(super) policy: Option<(PathBuf, bool)>,
}

impl<'d> Plan<'d> {
    pub(super) fn of(test: &'d Description) -> Result<Self, Need> {
        if test.attaches {
            return Err(HOTSPOT);
        }
        let libraries = test.words("library").map(|name| library(test, name)).collect();
        let access = access(test);
        let mut plan = Self { test, libraries, access, builds: Vec::new(), runs: Vec::new() };
        for (tag, words) in test.tags() {
            match (tag, words) {
                ("requires", _) if !requires::holds(&words.join(" ")) => {
                    return Err("another system or VM");
                }
                ("key", _) if words.contains(&"headful".into()) => return Err("a display"),
                ("run", [action, words @ ..]) => plan.add(action, words)?,
                _ if tag.starts_with("compile") || ["build", "clean", "ignore"].contains(&tag) => {
                    plan.add(tag, words)?;
                }
                _ => {}
            }
        }
        if !test.tags().any(|(tag, _)| tag == "run" || tag.starts_with("compile")) {
            let (kind, name) = match test.file.extension() == Some("sh".as_ref()) {
                true => ("shell", test.file.file_name()),
                false => ("main", test.file.file_stem()),
            };
            plan.add(kind, &[name.unwrap_or_default().to_string_lossy().into()])?;
        }
        if plan.libraries.iter().any(|library| library.join("java.base").exists()) {
            return Err(PATCH);
        }
        match &plan.runs[..] {
            [] => Err("only a compiler"),
            runs if runs.iter().all(Run::is_driver) => Err(OTHER_VMS),
            _ => Ok(plan),
        }
    }

    /// `action` is a kind and its options, as in `main/othervm/timeout=300`.
    fn add(&mut self, action: &str, words: &[String]) -> Result<(), Need> {
        let parts =
            Vec::from_iter(action.split('/').map(|it| it.split_once('=').unwrap_or((it, ""))));
        let part = |name: &str| parts.iter().find(|part| part.0 == name).map(|part| part.1);
        let by_part = ACTION_NEEDS.iter().find(|row| part(row.0).is_some());
        let by_word = || NEEDS.iter().find(|row| words.iter().any(|word| word.starts_with(row.0)));
        if let Some(&(_, need)) = by_part.or_else(by_word) {
            return Err(need);
        }
        let stage = self.stages();
        let has_run = self.runs.last().is_some_and(|run| run.stage == stage);
        if has_run && ["compile", "clean"].contains(&parts[0].0) {
            self.builds.push(Build::Snapshot(stage));
        }
        match parts[0].0 {
            "compile" if part("fail").is_some() => {}
            "compile" => self.builds.push(Build::Files(words.into())),
            "build" => self.builds.push(Build::Classes(words.into())),
            "clean" => self.builds.push(Build::Clean(words.into())),
            kind => {
                let (options, class, args) = split_command(words).ok_or("to be mended")?;
                let policy = |name, extends| Some((self.test.folder().join(part(name)?), extends));
                let timeout = part("timeout").and_then(|seconds| seconds.parse::<u32>().ok());
                let run = Run {
                    kind: kind.into(),
                    options: options.iter().filter(|it| is_visible(it)).cloned().collect(),
                    class: class.clone(),
                    args: args.into(),
                    stage,
                    timeout: timeout.unwrap_or_default().max(USUAL_TIMEOUT),
                    must_fail: part("fail").is_some(),
                    policy: policy("policy", false).or(policy("java.security.policy", true)),
                };
                if !run.is_script() {
                    self.builds.push(Build::Classes(vec![class.clone()]));
                }
                if !self.runs.contains(&run) {
                    self.runs.push(run);
                }
            }
        }
        Ok(())
    }

    /// How many snapshots there are. The runs after the last have the classes that are left at the end.
    pub(super) fn stages(&self) -> usize {
        self.builds.iter().filter(|build| matches!(build, Build::Snapshot(_))).count()
    }

    pub(super) fn is_of_agents(&self) -> bool {
        self.access.iter().any(|option| option == "--add-modules=java.instrument")
    }

    /// The libraries whose folders are modules, with the names of those.
    pub(super) fn module_libraries(&self) -> impl Iterator<Item = (&PathBuf, Vec<String>)> {
        let modules = |library: &PathBuf| -> Vec<String> {
            let folders = fs::read_dir(library).into_iter().flatten().flatten();
            let modules = folders.filter(|folder| folder.path().join("module-info.java").exists());
            modules.map(|module| module.file_name().to_string_lossy().into()).collect()
        };
        self.libraries.iter().map(move |it| (it, modules(it))).filter(|it| !it.1.is_empty())
    }
}

impl Run {
    pub(super) fn is_driver(&self) -> bool {
        self.kind == "driver"
    }

    pub(super) fn is_script(&self) -> bool {
        self.kind == "shell"
    }
}

/// A name that starts with a slash is within the suite, or else within OpenJDK's own folder.
fn library(test: &Description, name: &str) -> PathBuf {
    let Some(name) = name.strip_prefix('/') else { return test.folder().join(name) };
    let outside = name.strip_prefix("test/").unwrap_or(name);
    let places = test.root().ancestors().skip(1).take(2).map(|folder| folder.join(outside));
    let inside = test.root().join(name);
    [inside.clone()].into_iter().chain(places).find(|place| place.exists()).unwrap_or(inside)
}

fn access(test: &Description) -> Vec<String> {
    let mut options = Vec::new();
    for word in test.modules() {
        let (package, how) = word.split_once(':').unwrap_or((&word, ""));
        let module = package.split('/').next().unwrap_or_default();
        options.push(format!("--add-modules={module}"));
        if module != package && how != "open" {
            options.push(format!("--add-exports={package}=ALL-UNNAMED"));
        }
        if how.ends_with("open") {
            options.push(format!("--add-opens={package}=ALL-UNNAMED"));
        }
    }
    if test.tags().any(|(tag, _)| tag == "enablePreview") {
        options.push("--enable-preview".into());
    }
    options
}

/// The launcher's options, the class and its arguments.
fn split_command(words: &[String]) -> Option<(&[String], &String, &[String])> {
    let is_value = |at: usize| at > 0 && WITH_VALUE.contains(&&*words[at - 1]);
    let at = (0..words.len()).find(|&at| !words[at].starts_with('-') && !is_value(at))?;
    Some((&words[..at], &words[at], &words[at + 1..]))
}

fn is_visible(option: &str) -> bool {
    !TUNING.iter().any(|start| option.starts_with(start))
        || VISIBLE.iter().any(|name| option.contains(name))
}
