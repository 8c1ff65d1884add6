//! `oatmill package`: one executable with the runtime, a part of the JDK, a program and their code.

mod class_path;
mod jlink;
pub(crate) mod layout;
mod needs;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use class_path::Part;
use layout::{Contents, Writer};
use needs::{Classes, Needs};
use oatmill_classpath::{ClassPath, Fingerprints, Jdk, Role};
use oatmill_compiler::{Cpu, Job, Options, Output, Source, Target, check_writable};
use oatmill_oat::OatFile;
use oatmill_runtime::{ANDROID_LIBRARIES, Android, Bundle, Launch};
use tempfile::TempDir;

use crate::compile::host_isa;
use crate::console::{Console, print_result, say};
use crate::failure::Failure;
use crate::files::with_folder;
use crate::run::{Installation, Program, android_libraries};

const HELP: &str = include_str!("help.txt");
const LICENCE: &[u8] = include_bytes!("../../LICENSE");
/// A package has a boot image for the encoding of each. In any other it boots afresh.
const LOCALES: [&str; 2] = ["C", "C.UTF-8"];

#[derive(clap::Args)]
#[command(disable_help_flag = true, override_help = HELP)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let mut words = self.words;
        let training = words.iter().position(|word| word == "--").map(|at| words.split_off(at));
        if words.iter().any(|word| word == "-h" || word == "--help") {
            return print_result(HELP);
        }
        let flag = words.windows(2).position(|pair| pair[0] == "-o" || pair[0] == "--output");
        let flag =
            flag.ok_or_else(|| Failure::usage("name the executable to write with -o FILE"))?;
        let output =
            with_folder(words.drain(flag..flag + 2).next_back().unwrap_or_default().into())?;
        check_writable(&output)?;
        let program = Program::parse(words.clone())?;

        let packager = Packager::new(&program, &output)?;
        let train = |args: Vec<_>| needs::train(&words, &args[1..], packager.scratch.path());
        let modules = packager.pack(training.map(train).transpose()?)?;
        let size = packager.persist()?;
        say(format_args!(
            "wrote {output:?}, {} MB, with {}",
            size.div_ceil(1_000_000),
            modules.join(", ")
        ));
        Ok(())
    }
}

/// Keeps the builder's settings from a command whose outcome goes into the package.
fn impersonal(command: &mut Command) -> &mut Command {
    for name in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C.UTF-8").env("TZ", "UTC")
}

struct Packager<'a> {
    program: &'a Program,
    /// Where the package goes.
    output: PathBuf,
    /// It lies beside the output, where a draft can be executed and then renamed.
    scratch: TempDir,
}

impl<'a> Packager<'a> {
    fn new(program: &'a Program, output: &Path) -> Result<Self, Failure> {
        let make = || {
            let folder = std::path::absolute(output)?.with_file_name("").canonicalize()?;
            let in_folder = || folder.join(output.file_name().unwrap_or_default());
            let output = output.canonicalize().unwrap_or_else(|_| in_folder());
            if output.metadata().is_ok_and(|it| !it.is_file()) {
                return Err(io::Error::other("it is no regular file"));
            }
            let scratch = tempfile::Builder::new()
                .prefix(".oatmill-")
                .tempdir_in(output.with_file_name(""))?;
            Ok(Self { program, output, scratch })
        };
        make().map_err(|cause| Failure::Job(format!("cannot write {output:?}: {cause}")))
    }

    fn draft(&self) -> PathBuf {
        self.scratch.path().join("draft")
    }

    fn cannot_write(&self) -> impl Fn(io::Error) -> Failure {
        |cause| Failure::Job(format!("cannot write {:?}: {cause}", self.output))
    }

    /// Makes the package in the scratch folder, and returns the modules that it has.
    fn pack(&self, trained: Option<Classes>) -> Result<Vec<String>, Failure> {
        let Program { jdk, class_path: sources, android, .. } = self.program;
        let open = |sources| ClassPath::open(Some(Jdk::open(&jdk.home)?), sources, &[]);
        let path = open(sources).map_err(Failure::job)?;
        let all = open(&[Source::AllModules]).map_err(Failure::job)?;
        if path.elements().iter().any(|element| element.path == self.output) {
            return Err(self.cannot_write()(io::Error::other("it is on the class path")));
        }
        let has_classes = path.inputs().len() > 0;
        let code = has_classes.then(|| self.compile(None, &jdk.home, sources, None)).transpose()?;
        let needs = Needs::of(self.program, [&path, &all], code.as_ref(), trained)?;

        let (home, by_module) = (self.scratch.path().join(layout::JDK), needs.by_module(&all));
        // The boot loader expands a class in no time, but the JDK's own loaders do not.
        let plain = by_module.iter().filter(|it| *it.0 != "java.base").flat_map(|it| it.1);
        let plain = plain.filter_map(|name| str::from_utf8(name).ok());
        let linked = jlink::link(&jdk.home, &needs.modules, plain, &home);
        let linked =
            linked.map_err(|cause| Failure::Job(format!("the JDK's jlink has failed: {cause}")))?;
        let modules = Vec::from_iter(Installation::find(Some(&home))?.modules().map(str::to_owned));
        let linked = linked.into_iter();
        let mut files =
            Vec::from_iter(linked.map(|(name, it)| (format!("{}/{name}", layout::JDK), it)));
        for (module, classes) in
            by_module.into_iter().filter(|it| modules.iter().any(|own| own == it.0))
        {
            let code =
                self.compile(Some(module), &home, &[Source::Module(module.into())], Some(classes))?;
            files.push((layout::code(Some(module)), code.path().into()));
        }
        // The JDK's loader would not find the classes that were compiled.
        let fits_loader = *android == Android::Loader || !path.has_android_classes();
        files.extend(code.filter(|_| fits_loader).map(|it| (layout::code(None), it.path().into())));
        files.extend(self.android_libraries(&needs));

        let (own, mut parts) = ([&*self.output, self.scratch.path()], Vec::new());
        let inputs = path.elements().iter().filter(|element| element.role == Role::Input);
        for (number, input) in inputs.enumerate() {
            let part = Part::new(number, &input.path, *android, &own, self.scratch.path());
            let unreadable =
                |cause| Failure::Job(format!("cannot package {:?}: {cause}", input.path));
            let Part { name, files: its_files } = part.map_err(unreadable)?;
            parts.push(format!("{}/{name}", Bundle::ROOT));
            files.extend(its_files);
        }
        let mut contents = self.contents(&parts, &path);
        let texts = [
            (format!("{}/oatmill/LICENSE", layout::NOTICES), LICENCE.into()),
            (Bundle::OMITTED.into(), omitted(&path, &all, &modules)),
        ];
        let mut writer = self.write_draft(&files, texts, &contents).map_err(self.cannot_write())?;
        path.check_unchanged().map_err(Failure::job)?;
        let images = self.boot()?;
        contents.is_draft = false;
        self.complete(&mut writer, &images, &contents).map_err(self.cannot_write())?;
        Ok(modules)
    }

    /// Compiles a module or else the class path, for any processor of this kind.
    fn compile(
        &self,
        module: Option<&str>,
        jdk: &Path,
        sources: &[Source],
        classes: Option<Classes>,
    ) -> Result<OatFile, Failure> {
        let mut options = Options::default();
        options.classes = classes.map(Into::into);
        let target = Target::new(host_isa()?, Cpu::Baseline).map_err(Failure::job)?;
        let path = with_folder(self.scratch.path().join(layout::code(module)))?;
        let outputs = [Output { target, path }];
        Job::new(options, Some(jdk))?.run(sources, &[], &outputs, &mut Console::new())?;
        OatFile::open(&outputs[0].path).map_err(Failure::job)
    }

    /// Those that are installed, and that the program may use.
    fn android_libraries(&self, needs: &Needs) -> impl Iterator<Item = (String, PathBuf)> {
        let is_used = |start: &str| needs.classes.iter().any(|it| it.starts_with(start.as_bytes()));
        let [small @ .., large] = &ANDROID_LIBRARIES;
        let wanted = small.iter().chain(is_used("org/bouncycastle/").then_some(large));
        let files = wanted.map(|it| {
            (format!("{}/{}", layout::ANDROID, it.jar), android_libraries().join(it.jar))
        });
        files.filter(|(_, path)| self.program.android != Android::Absent && path.exists())
    }

    fn contents(&self, parts: &[String], path: &ClassPath) -> Contents {
        let mut words = self.program.options.clone();
        match &self.program.launch {
            Launch::Jar(_) => words.extend(["-jar".into(), (&parts[0]).into()]),
            Launch::Module(main) => words.extend(["-m".into(), main.clone()]),
            other => words.extend(other.target().map(OsString::from)),
        }
        // An empty class path would mean the current folder.
        let class_path = Some(parts.join(":")).filter(|it| !it.is_empty());
        let class_path =
            class_path.unwrap_or(format!("{}/{}", Bundle::ROOT, layout::CLASS_PATH)).into();
        Contents {
            words,
            class_path,
            dex: self.program.dex,
            classes: Fingerprints::of(path),
            is_draft: true,
        }
    }

    fn write_draft(
        &self,
        files: &[(String, PathBuf)],
        texts: [(String, Vec<u8>); 2],
        contents: &Contents,
    ) -> io::Result<Writer> {
        let out = File::options().write(true).create_new(true).mode(0o777).open(self.draft())?;
        let mut writer = Writer::new(&out)?;
        for (name, path) in files {
            writer.add(&out, name.clone(), &fs::read(path)?)?;
        }
        texts.into_iter().try_for_each(|(name, text)| writer.add(&out, name, &text))?;
        writer.finish(&out, contents).map(|()| writer)
    }

    /// Runs the draft up to `main`, which shows that it can, and returns the folder of its boot images.
    fn boot(&self) -> Result<PathBuf, Failure> {
        let folder = self.scratch.path().join(layout::BOOT_IMAGES);
        for locale in LOCALES {
            let mut draft = Command::new(self.draft());
            draft
                .arg(&folder)
                .env_clear()
                .env("LC_ALL", locale)
                .current_dir("/")
                .stdin(Stdio::null());
            let output = fs::create_dir_all(&folder).and_then(|()| draft.output());
            let output =
                output.map_err(|cause| Failure::Job(format!("cannot run the package: {cause}")))?;
            if !output.status.success() {
                let said =
                    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
                return Err(Failure::Job(format!("the program does not start: {}", said.trim())));
            }
        }
        Ok(folder)
    }

    fn complete(&self, writer: &mut Writer, images: &Path, contents: &Contents) -> io::Result<()> {
        let out = File::options().write(true).open(self.draft())?;
        let names = images.read_dir()?.map(|entry| Ok(entry?.file_name()));
        for name in names.collect::<io::Result<BTreeSet<_>>>()? {
            let bytes = fs::read(images.join(&name))?;
            writer.add(&out, format!("{}/{}", layout::BOOT_IMAGES, name.display()), &bytes)?;
        }
        writer.finish(&out, contents)
    }

    /// Puts it in the place of any earlier file, and returns its size.
    fn persist(self) -> Result<u64, Failure> {
        let moved = fs::rename(self.draft(), &self.output).and_then(|()| self.output.metadata());
        moved.map(|file| file.len()).map_err(self.cannot_write())
    }
}

/// The text of [`Bundle::OMITTED`]. A package that the program has for itself is not among them.
fn omitted(path: &ClassPath, all: &ClassPath, modules: &[String]) -> Vec<u8> {
    fn package(name: &[u8]) -> &[u8] {
        &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)]
    }
    let own = BTreeSet::from_iter(path.inputs().map(|class| package(class.name().bytes())));
    let rows =
        all.inputs().filter_map(|class| Some((package(class.name().bytes()), class.module()?)));
    let rows = rows.filter(|(package, module)| {
        !own.contains(package) && !modules.iter().any(|it| it == module)
    });
    let line =
        |(package, module): (&[u8], &str)| [package, b" ", module.as_bytes(), b"\n"].concat();
    BTreeSet::from_iter(rows).into_iter().flat_map(line).collect()
}
