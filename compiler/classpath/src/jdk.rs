//! An installed JDK, whose class library everything else is resolved against.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use bytes::Bytes;
use oatmill_model::ClassName;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::container::image::{Content, Image};
use crate::reader::{Reader, Result, Span, ensure, malformed};
use crate::{Class, Constants, Error, Origin, container};

const IMAGE: &str = "lib/modules";

/// A JDK or JRE of Java 9 or later, with its image mapped and its classes listed.
#[derive(Debug)]
pub struct Jdk {
    home: PathBuf,
    file: fs::File,
    image: Image,
    release: u16,
    /// In the order of their names.
    modules: Vec<Module>,
    /// The text of every class's name.
    names: Vec<u8>,
}

/// One of the JDK's modules.
#[derive(Debug, Default)]
pub(crate) struct Module {
    pub(crate) name: String,
    classes: Vec<(Span, Content)>,
    descriptor: Option<Content>,
    exports: OnceLock<FxHashSet<Box<[u8]>>>,
}

/// A JDK's image, for a runtime that reads a few classes and has no time to list them all.
#[derive(Debug)]
pub struct JdkImage {
    origin: Origin,
    file: fs::File,
    /// Where in that it starts.
    start: u64,
    image: Image,
}

impl JdkImage {
    /// Maps the image of the JDK in this folder.
    pub fn open(home: &Path) -> Result<Self, Error> {
        let origin = Origin::file(home.join(IMAGE));
        let bytes = container::map(&origin.file).map_err(|cause| origin.error(cause))?;
        let image = Image::parse(bytes).map_err(|cause| origin.error(cause))?;
        let file = fs::File::open(&origin.file).map_err(|cause| origin.error(cause))?;
        Ok(Self { origin, file, start: 0, image })
    }

    /// The same, if the image is these bytes, which lie at `start` in a larger file.
    pub fn within(
        home: &Path,
        file: &fs::File,
        start: u64,
        bytes: &'static [u8],
    ) -> Result<Self, Error> {
        let origin = Origin::file(Self::path_in(home));
        let image = Image::parse(bytes.into()).map_err(|cause| origin.error(cause))?;
        let file = file.try_clone().map_err(|cause| origin.error(cause))?;
        Ok(Self { origin, file, start, image })
    }

    /// Where the JDK in this folder has it.
    pub fn path_in(home: &Path) -> PathBuf {
        home.join(IMAGE)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.origin.file
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        self.image.bytes()
    }

    /// The part of the file that follows its index.
    pub fn resources(&self) -> &[u8] {
        self.image.resources()
    }

    /// Parses a module's class, if it has one of this name.
    pub fn class(&self, module: &str, name: ClassName<'_>) -> Result<Option<Class>, Error> {
        let parse = |content| Class::parse(self.image.copy(&self.file, self.start, content)?);
        let found = self.image.find_class(module.as_bytes(), name.bytes());
        let class = found.and_then(|content| content.map(parse).transpose());
        class.map_err(|cause| self.origin.join(name.bytes()).error(cause))
    }

    /// Parses `java.lang.Object`, which every image must have.
    pub fn object(&self) -> Result<Class, Error> {
        let class = self.class("java.base", ClassName::OBJECT)?;
        class.ok_or_else(|| self.origin.error("the image has no java.lang.Object"))
    }
}

impl Jdk {
    /// The link by which a folder that stands in for a JDK names it.
    pub const LINK: &str = ".oatmill-jdk";

    /// Opens the JDK at `explicit`. Without that, it is the one at `JAVA_HOME` or else that of the
    /// `java` on `PATH`, and `None` if neither leads to one.
    pub fn find(explicit: Option<&Path>) -> Result<Option<Self>, Error> {
        Self::locate(explicit).as_deref().map(Self::open).transpose()
    }

    /// The folder that [`Self::find`] would open. For a stand-in, it is that of the real JDK.
    pub fn locate(explicit: Option<&Path>) -> Option<PathBuf> {
        let has_image = |home: &PathBuf| home.join(IMAGE).is_file();
        let from_variable = || env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let around = |java: PathBuf| Some(java.canonicalize().ok()?.parent()?.parent()?.to_owned());
        // A stand-in outlives a JDK that is removed.
        let is_orphan = |home: &PathBuf| home.join(Self::LINK).is_symlink() && !has_image(home);
        let from_path =
            || which::which_all("java").ok()?.map_while(around).find(|it| !is_orphan(it));
        explicit
            .map(Path::to_owned)
            .or_else(|| from_variable().map(PathBuf::from).filter(has_image))
            .or_else(|| from_path().filter(has_image))
            .map(|home| home.join(Self::LINK).read_link().unwrap_or(home))
    }

    /// Opens the JDK in this folder.
    pub fn open(home: &Path) -> Result<Self, Error> {
        let home = home.canonicalize().map_err(|cause| Origin::file(home).error(cause))?;
        let origin = Origin::file(home.join(IMAGE));
        if !origin.file.exists() {
            let cause = format_args!("this is not a JDK of Java 9 or later: it has no {IMAGE}");
            return Err(Origin::file(home).error(cause));
        }
        container::guard();
        let JdkImage { file, image, .. } = JdkImage::open(&home)?;
        Self::index(home, file, image).map_err(|cause| origin.error(cause))
    }

    fn index(home: PathBuf, file: fs::File, image: Image) -> Result<Self> {
        let mut modules = FxHashMap::<_, Module>::default();
        let (mut names, mut object) = (Vec::new(), None);
        for location in image.locations() {
            let location = location?;
            // The other two are the folders of the `jrt:` file system.
            if location.extension != b"class" || matches!(location.module, b"modules" | b"packages")
            {
                continue;
            }
            let module = modules.entry(location.module).or_default();
            if location.parent.is_empty() {
                if location.base == b"module-info" {
                    module.descriptor = Some(location.content);
                }
                continue;
            }
            let start = names.len();
            [location.parent, b"/", location.base].iter().for_each(|part| names.extend(*part));
            ensure!(names.len() <= image.bytes().len(), "the image is too small for its classes");
            module.classes.push((Span::locate(&names[start..], &names), location.content));
            if &names[start..] == ClassName::OBJECT.bytes() {
                object = Some(location.content);
            }
        }
        let named =
            |(name, module)| Module { name: String::from_utf8_lossy(name).into(), ..module };
        let mut modules: Vec<_> = modules.into_iter().map(named).collect();
        modules.sort_by(|a, b| a.name.cmp(&b.name));
        let object = object.ok_or_else(|| malformed!("the image has no java.lang.Object"))?;
        let release = match Class::parse(image.read(object)?)?.constants() {
            Constants::Jvm(pool) => pool.release(),
            Constants::Dex(_) => unreachable!("it was parsed as a class file"),
        };
        Ok(Self { home, file, image, release, modules, names })
    }

    /// Its folder.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The Java release that it implements, such as 17.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// Whether it has this module, and that has a class.
    pub fn has_classes(&self, module: &str) -> bool {
        self.modules.iter().any(|own| own.name == module && !own.classes.is_empty())
    }

    pub(crate) fn image_path(&self) -> PathBuf {
        self.home.join(IMAGE)
    }

    /// Covers every byte of the image, since a patch need change no size and no version.
    pub(crate) fn hash(&self) -> u128 {
        let image = container::digest(&self.file).unwrap_or_else(|_| xxh3_128(self.image.bytes()));
        let mut hash = Xxh3::new();
        hash.update(&image.to_le_bytes());
        hash.update(&fs::read(self.home.join("release")).unwrap_or_default());
        hash.digest128()
    }

    /// The long part of hashing it, which one thread can do while another opens a class path.
    pub fn hash_ahead(&self) -> impl FnOnce() + Send + use<> {
        let file = self.file.try_clone();
        move || _ = file.and_then(|file| container::digest(&file))
    }

    pub(crate) fn image_bytes(&self) -> &[u8] {
        self.image.bytes()
    }

    pub(crate) fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// What the names of [`Self::classes`] are parts of.
    pub(crate) fn names(&self) -> &[u8] {
        &self.names
    }

    pub(crate) fn classes<'a>(
        &'a self,
        module: &'a Module,
    ) -> impl Iterator<Item = (&'a [u8], Content)> {
        module.classes.iter().map(|&(name, content)| (name.of(&self.names), content))
    }

    pub(crate) fn read(&self, content: Content) -> Result<Bytes> {
        self.image.read(content)
    }

    /// Whether the module exports the package to everyone.
    pub(crate) fn exports(&self, module: &Module, package: &[u8]) -> bool {
        let read = || read_exports(self.read(module.descriptor?).ok()?);
        module.exports.get_or_init(|| read().unwrap_or_default()).contains(package)
    }
}

/// The unqualified exports in a `module-info` (JVMS 4.7.25).
fn read_exports(bytes: Bytes) -> Option<FxHashSet<Box<[u8]>>> {
    let descriptor = Class::parse(bytes).ok()?;
    let Constants::Jvm(pool) = descriptor.constants() else { return None };
    let mut reader = Reader::new(descriptor.attributes().get("Module")?);
    let mut read = || -> Result<_> {
        let (_name_flags_and_version, requires) = (reader.take(6)?, reader.be16()?);
        reader.records::<6>(requires)?;
        let mut packages = FxHashSet::default();
        for _ in 0..reader.be16()? {
            let (package, _flags, targets) = (reader.be16()?, reader.be16()?, reader.be16()?);
            if reader.records::<2>(targets)?.is_empty() {
                packages.insert(pool.package(package)?.0.into());
            }
        }
        Ok(packages)
    };
    read().ok()
}
