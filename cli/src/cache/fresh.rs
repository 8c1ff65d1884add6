//! Whether an `.oat` file may be executed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use oatmill_classpath::{ClassPath, Dex, Fingerprints, Role, dex_in};
use oatmill_compiler::{BUILD, Source, Target};
use oatmill_oat::OatFile;

use super::index::Index;
use super::key::jdk_files;
use super::{Key, uses};

/// A file that is whole and fresh.
pub(crate) struct Code {
    pub(crate) file: OatFile,
    /// The modules of the JDK that it is likely to call.
    pub(crate) uses: Vec<String>,
    /// The most that any of the inputs has of it.
    pub(crate) dex: Dex,
    /// Whether it was compiled with a class that only Android's loaders find.
    pub(crate) needs_android: bool,
    pub(crate) classes: Fingerprints,
    /// The real paths of its inputs that are not ASCII, and so mean something only in some locales.
    pub(crate) local_paths: Vec<OsString>,
}

impl Code {
    fn new(
        file: OatFile,
        Index { uses, dex, needs_android, classes, local_paths, .. }: Index,
    ) -> Self {
        Self { file, uses, dex, needs_android, classes, local_paths }
    }
}

/// A file, and what it is supposed to hold.
pub(super) struct Entry<'a> {
    pub(super) code: &'a Path,
    pub(super) index: PathBuf,
    pub(super) key: &'a Key<'a>,
    pub(super) target: &'a Target,
}

impl Entry<'_> {
    /// Opens the file, or says what is wrong with it.
    pub(super) fn open(&self) -> Result<Code, String> {
        let start = SystemTime::now();
        // It is mapped before its stamp is taken, so that a stamp vouches for what is mapped.
        let file = OatFile::open(self.code).map_err(|error| error.problem.to_string())?;
        self.check_origin(&file)?;
        let index = Index::read_if_current(&self.index, self.code, start);
        if let Some(index) = index.filter(|index| self.watches_own_jdk(index)) {
            return Ok(Code::new(file, index));
        }
        file.verify().map_err(|error| error.problem.to_string())?;
        let class_path = self.key.open().map_err(|error| error.to_string())?;
        check_inputs(&file, &class_path)?;
        let dex =
            |source: &Source| if let Source::Path(it) = source { dex_in(it) } else { Dex::Absent };
        let inputs = class_path.elements().iter().filter(|element| element.role == Role::Input);
        let paths = inputs.map(|input| input.path.clone().into_os_string());
        let index = Index {
            local_paths: paths.filter(|path| !path.is_ascii()).collect(),
            watched: self.watched(&class_path),
            uses: uses::of(&file, &class_path),
            dex: self.key.inputs.iter().map(dex).max().unwrap_or_default(),
            needs_android: class_path.has_android_classes(),
            classes: Fingerprints::of(&class_path),
        };
        index.write(&self.index, start);
        Ok(Code::new(file, index))
    }

    fn check_origin(&self, file: &OatFile) -> Result<(), String> {
        let (header, own_features) = (file.header(), self.target.features());
        if header.compiler_build != BUILD {
            let build = header.compiler_build.escape_debug();
            return Err(format!("it is from oatmill {build}, and this is {BUILD}"));
        }
        if file.isa() != self.target.isa() {
            return Err(format!("it is for {}", file.isa()));
        }
        let is_lacking = |feature: &&str| !own_features.split(',').any(|own| own == *feature);
        match header.cpu_features.split_terminator(',').find(is_lacking) {
            Some(feature) => Err(format!("this processor lacks {}", feature.escape_debug())),
            None => Ok(()),
        }
    }

    /// Two copies of a JDK share an entry, and one may have changed while the other has not.
    fn watches_own_jdk(&self, index: &Index) -> bool {
        let mut files = self.key.jdk.into_iter().flat_map(jdk_files);
        files.all(|file| index.watched.iter().any(|watched| *watched == file))
    }

    /// Every path by which the outcome of a check could change.
    fn watched(&self, class_path: &ClassPath) -> Vec<OsString> {
        let jdk = class_path.jdk().map(|jdk| jdk_files(jdk.home()));
        let sources = self.key.inputs.iter().chain(self.key.libraries);
        let sources = sources.filter_map(|source| match source {
            Source::Path(path) => Some(path.clone()),
            _ => None,
        });
        let all = [self.code.to_owned()].into_iter().chain(jdk.into_iter().flatten());
        let all = all.chain(sources).chain(class_path.references().iter().cloned());
        all.map(|path| std::path::absolute(&path).unwrap_or(path).into()).collect()
    }
}

/// Only content and order count, so a file may move along with its inputs.
fn check_inputs(file: &OatFile, class_path: &ClassPath) -> Result<(), String> {
    let (then, now) = (&file.header().inputs, class_path.elements());
    match then.iter().zip(now).find(|(then, now)| then.hash != now.hash()) {
        Some((then, now)) if now.path.ends_with(&then.path) => {
            Err(format!("{:?} has changed", now.path))
        }
        Some((then, now)) => Err(format!("it was made from {:?}, not {:?}", then.path, now.path)),
        None => match (then.get(now.len()), now.get(then.len())) {
            (Some(gone), _) => Err(format!("the class path lacks {:?}", gone.path)),
            (_, Some(added)) => Err(format!("it was made without {:?}", added.path)),
            (None, None) => Ok(()),
        },
    }
}
