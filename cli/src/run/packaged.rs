//! Runs the program that this executable holds.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use oatmill_classpath::Class;
use oatmill_model::MethodRef;
use oatmill_oat::OatFile;
use oatmill_runtime::{Bundle, CLASS_PATH, ClassSource, CompiledCode, Store};

use super::request::{Dialect, Request};
use super::store::BASE;
use super::{Installation, android};
use crate::failure::Failure;
use crate::package::layout::{self, Contents, Package};

/// With this set, a package prints its licence notices and runs nothing.
const NOTICES_VARIABLE: &str = "OATMILL_NOTICES";

pub(crate) fn run_package(Package { bundle, contents }: Package) -> Result<ExitCode, Failure> {
    if env::var_os(NOTICES_VARIABLE).is_some_and(|value| !value.is_empty()) {
        return print_notices(bundle).map(|()| ExitCode::SUCCESS).map_err(Failure::of_stdout);
    }
    let Contents { mut words, class_path, dex, classes, is_draft } = contents;
    let mut args = env::args_os().skip(1);
    let drafts = if is_draft { args.next().map(PathBuf::from) } else { None };
    if is_draft {
        // So that an image has nothing of the builder's machine.
        let settings = ["--dry-run", "-XX:ActiveProcessorCount=2", "-XX:MaxRAM=1g"];
        words.splice(..0, settings.map(OsString::from));
    }
    words.extend(args);

    let release = bundle.part(&format!("{}/release", layout::JDK)).map_or(&[][..], |it| it.bytes);
    let jdk = Installation::described(seeming(layout::JDK), &String::from_utf8_lossy(release))?;
    let (mut request, goal) = Request::parse(words, Dialect::Tool)?;
    let mut config = request.finish(goal, &jdk)?;
    config.bundle = Some(bundle);
    // It has what a manifest's `Class-Path` leads to as further parts.
    config.properties.insert(CLASS_PATH.into(), class_path);
    if bundle.under(layout::APP_LIBRARIES).next().is_some() {
        let path = config.properties.entry("java.library.path".into()).or_default();
        *path = [seeming(layout::APP_LIBRARIES).as_os_str(), path].join(":".as_ref());
    }
    android::configure(&mut config, request.android(dex), seeming(layout::ANDROID));
    if !request.code.is_excluded {
        let store = Packaged { bundle, drafts };
        config
            .compiled
            .extend(store.module(BASE).map(|file| CompiledCode::Module(BASE.into(), file)));
        config.compiled.extend(store.code(None).map(|file| CompiledCode::ClassPath(file, classes)));
        config.store = Some(Box::new(store));
    }
    oatmill_runtime::run(config).map(ExitCode::from).map_err(Failure::job)
}

fn seeming(name: &str) -> PathBuf {
    Path::new(Bundle::ROOT).join(name)
}

fn print_notices(bundle: &'static Bundle) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for name in bundle.under(layout::NOTICES) {
        let part = bundle.part(&format!("{}/{name}", layout::NOTICES)).expect("it is listed");
        out.write_all(&[b"==> ", name.as_bytes(), b" <==\n", part.bytes, b"\n"].concat())?;
    }
    Ok(())
}

/// A store that has what was put in the package, and learns nothing.
#[derive(Debug)]
struct Packaged {
    bundle: &'static Bundle,
    /// The folder in which a draft leaves its boot image.
    drafts: Option<PathBuf>,
}

impl Packaged {
    fn code(&self, module: Option<&str>) -> Option<OatFile> {
        let name = layout::code(module);
        let part = self.bundle.part(&name)?;
        OatFile::within(
            &seeming(&name),
            part.whole,
            part.offset..part.offset + part.bytes.len() as u64,
        )
        .ok()
    }
}

impl Store for Packaged {
    fn module(&self, name: &str) -> Option<OatFile> {
        self.code(Some(name))
    }

    fn portable(&self, _: u128) -> Option<&OatFile> {
        None
    }

    fn note_class(&self, _: &Class, _: ClassSource<'_>) {}

    fn note_method(&self, _: MethodRef<'_>) {}

    fn note_profile(&self, _: Option<&str>, _: Vec<u8>) {}

    fn finish(&self) {}

    fn open_boot_image(&self, key: &str) -> Option<(File, u64)> {
        let part =
            self.bundle.part(&format!("{}/{}", layout::BOOT_IMAGES, layout::boot_image(key)))?;
        Some((part.whole.try_clone().ok()?, part.offset))
    }

    fn keep_boot_image(&self, key: &str, make: &dyn Fn() -> Option<Vec<u8>>) {
        if let Some((folder, image)) = self.drafts.as_ref().and_then(|it| Some((it, make()?))) {
            let path = folder.join(layout::boot_image(key));
            // A package starts without one too, but not with half of one.
            _ = oatmill_oat::replace_file(&path, |mut file| file.write_all(&image));
        }
    }
}
