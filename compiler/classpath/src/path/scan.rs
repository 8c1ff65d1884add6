//! Finds the class definitions in one file or folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use oatmill_model::Mutf8;

use super::table::{Definition, Stored};
use crate::container::{self, Listing, Manifest, Resource};
use crate::dex::{self, DexFile};
use crate::{AccessFlags, Class, Error, Origin, classfile};

pub(super) const FIRST_DEX: &str = "classes.dex";
pub(super) const JMOD_MAGIC: &[u8] = b"JM\x01\x00";
const VERSIONS_FOLDER: &[u8] = b"META-INF/versions/";
/// The lowest version that `java` looks for in a multi-release JAR.
const FIRST_RELEASE: u16 = 8;
/// Where Spring Boot and servlet archives keep classes for a loader of their own.
const PRIVATE_FOLDERS: [&str; 2] = ["BOOT-INF/", "WEB-INF/"];
/// What is read of an archive may expand to this many bytes and this many times its size.
const FREE_EXPANSION: u64 = 256 << 20;
const EXPANSION_RATIO: u64 = 100;
/// About the memory that listing an entry takes, which counts for an archive within an archive.
const BYTES_PER_LISTED_ENTRY: u64 = 512;
/// The most bytes of class names for each byte of a DEX file, in which names may overlap.
const NAME_RATIO: usize = 4;

/// What one file or folder defines.
#[derive(Default)]
pub(super) struct Scan {
    /// Names and definitions, in the order in which they count.
    pub(super) classes: Vec<(Bytes, Definition)>,
    /// The entries that are damaged or left out.
    pub(super) problems: Vec<Error>,
    pub(super) manifest: Manifest,
    /// Whether any of the classes is in DEX or in a nested JAR, where the JDK's loaders do not look.
    pub(super) has_android_classes: bool,
    /// The Java release for which multi-release JARs are read.
    release: u16,
    /// How many more bytes decompression may make.
    budget: u64,
}

impl Scan {
    pub(super) fn file(origin: &Origin, bytes: &Bytes, release: u16) -> Result<Self, Error> {
        let budget = FREE_EXPANSION + EXPANSION_RATIO * bytes.len() as u64;
        let mut scan = Self { release, budget, ..Self::default() };
        if bytes.starts_with(classfile::MAGIC) {
            scan.class_file(origin, bytes);
        } else if bytes.starts_with(dex::MAGIC) {
            scan.dex(origin, bytes)?;
        } else if bytes.starts_with(JMOD_MAGIC) {
            let listing = list(origin, &bytes.slice(JMOD_MAGIC.len()..))?;
            scan.class_files(origin, &listing, b"classes/", false)?;
        } else {
            scan.archive(origin, &list(origin, bytes)?)?;
        }
        Ok(scan)
    }

    pub(super) fn folder(origin: &Origin, listing: &Listing) -> Result<Self, Error> {
        let mut scan = Self::default();
        scan.class_files(origin, listing, b"", false)?;
        scan.multidex(origin, listing)?;
        Ok(scan)
    }

    fn archive(&mut self, origin: &Origin, listing: &Listing) -> Result<(), Error> {
        let has = |path: &str| listing.contains_key(path.as_bytes());
        // Class files in an app are resources, which Android does not load.
        if !(has(FIRST_DEX) && is_named_apk(&origin.file)) {
            self.manifest = self.jar(origin, listing)?;
        }
        if has(FIRST_DEX) {
            self.multidex(origin, listing)
        } else if has("AndroidManifest.xml") || has("classes.jar") {
            self.android_library(origin, listing)
        } else {
            Ok(())
        }
    }

    fn jar(&mut self, origin: &Origin, listing: &Listing) -> Result<Manifest, Error> {
        let text = match listing.iter().find(|file| file.0.eq_ignore_ascii_case(Manifest::PATH)) {
            Some((path, resource)) => self.read(origin, path, resource)?,
            None => None,
        };
        let manifest =
            Manifest::parse(&text.unwrap_or_default()).map_err(|cause| origin.error(cause))?;
        self.class_files(origin, listing, b"", manifest.is_multi_release())?;
        Ok(manifest)
    }

    /// An AAR. Archives within its JARs are not opened.
    fn android_library(&mut self, origin: &Origin, listing: &Listing) -> Result<(), Error> {
        for (path, resource) in listing {
            let is_code =
                path == "classes.jar" || path.starts_with(b"libs/") && path.ends_with(b".jar");
            if is_code && let Some(bytes) = self.read(origin, path, resource)? {
                let origin = origin.join(path);
                match list(&origin, &bytes) {
                    Ok(listing) => {
                        self.charge(&origin, BYTES_PER_LISTED_ENTRY * listing.len() as u64)?;
                        let count = self.classes.len();
                        self.jar(&origin, &listing)?;
                        self.has_android_classes |= self.classes.len() > count;
                    }
                    Err(error) => self.problems.push(error),
                }
            }
        }
        Ok(())
    }

    /// `classes.dex`, `classes2.dex` and so on, until the first that is absent.
    fn multidex(&mut self, origin: &Origin, listing: &Listing) -> Result<(), Error> {
        let later = (2..).map(|number| format!("classes{number}.dex"));
        for path in std::iter::once(FIRST_DEX.into()).chain(later).map(String::into_bytes) {
            let Some(resource) = listing.get(&*path) else { break };
            if let Some(bytes) = self.read(origin, &path, resource)?
                && let Err(error) = self.dex(&resource.origin(origin, &path), &bytes)
            {
                self.problems.push(error);
            }
        }
        Ok(())
    }

    fn dex(&mut self, origin: &Origin, bytes: &Bytes) -> Result<(), Error> {
        let mut room = NAME_RATIO * bytes.len();
        for file in DexFile::parse(bytes.clone()).map_err(|cause| origin.error(cause))? {
            let file = Arc::new((origin.clone(), file));
            for index in 0..file.1.class_count() {
                let definition = Definition::Dex { file: Arc::clone(&file), index };
                match file.1.defined_name(index) {
                    Ok(name) => {
                        let overflow = || origin.error("the file is too small for its class names");
                        room = room.checked_sub(name.bytes().len()).ok_or_else(overflow)?;
                        self.classes.push((bytes.slice_ref(name.bytes()), definition));
                        self.has_android_classes = true;
                    }
                    Err(cause) => {
                        let cause = format_args!("class definition {index}: {cause}");
                        self.problems.push(origin.error(cause));
                    }
                }
            }
        }
        Ok(())
    }

    fn class_file(&mut self, origin: &Origin, bytes: &Bytes) {
        match Class::parse(bytes.clone()) {
            Ok(class) if class.flags().contains(AccessFlags::MODULE) => {}
            Ok(class) => {
                let name = bytes.slice_ref(class.name().bytes());
                self.classes
                    .push((name, Definition::Parsed((origin.clone(), class.into()).into())));
            }
            Err(cause) => self.problems.push(origin.error(cause)),
        }
    }

    /// The class files under `root`, each taken to hold the class that its path names.
    fn class_files(
        &mut self,
        origin: &Origin,
        listing: &Listing,
        root: &[u8],
        is_multi_release: bool,
    ) -> Result<(), Error> {
        let mut newest = BTreeMap::new();
        let mut private_folder = None;
        for (path, resource) in listing {
            let Some(name) = path.strip_prefix(root).and_then(|path| path.strip_suffix(b".class"))
            else {
                continue;
            };
            let (version, name) = match split_version(name) {
                Some(pair @ (FIRST_RELEASE.., _)) if is_multi_release => pair,
                _ => (0, name),
            };
            let is_under = |folder: &&str| name.starts_with(folder.as_bytes());
            if let Some(folder) = PRIVATE_FOLDERS.into_iter().find(is_under) {
                private_folder = Some(folder);
            } else if version <= self.release
                && !is_under(&"META-INF/")
                && name != b"module-info"
                && newest.get(name).is_none_or(|&(other, _, _)| other < version)
            {
                newest.insert(name, (version, path, resource));
            }
        }
        if let Some(folder) = private_folder {
            let cause = format_args!("the classes under {folder} are not on the class path");
            self.problems.push(origin.warning(cause));
        }
        let container = Arc::new(origin.clone());
        for (name, (_, path, resource)) in newest {
            self.charge(origin, resource.expanded_size())?;
            let name = modified_utf8(name);
            let (container, path, resource) = (container.clone(), path.clone(), resource.clone());
            self.classes
                .push((name, Definition::Stored(Stored { container, path, resource }.into())));
        }
        Ok(())
    }

    /// Reads an entry now. One that is damaged is noted and gives `None`.
    fn read(
        &mut self,
        origin: &Origin,
        path: &[u8],
        resource: &Resource,
    ) -> Result<Option<Bytes>, Error> {
        self.charge(origin, resource.expanded_size())?;
        let note = |cause| self.problems.push(resource.origin(origin, path).error(cause));
        Ok(resource.read().map_err(note).ok())
    }

    fn charge(&mut self, origin: &Origin, size: u64) -> Result<(), Error> {
        self.budget = self.budget.checked_sub(size).ok_or_else(|| {
            origin.error(format_args!(
                "the archive expands past the limit of {} MiB and {EXPANSION_RATIO} times its size",
                FREE_EXPANSION >> 20
            ))
        })?;
        Ok(())
    }
}

/// A JAR may hold all that an APK does, so only the name tells them apart.
pub(super) fn is_named_apk(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("apk"))
}

pub(super) fn is_class_file(path: &[u8]) -> bool {
    path.ends_with(b".class")
}

fn list(origin: &Origin, bytes: &Bytes) -> Result<Listing, Error> {
    container::list_zip(bytes).map_err(|cause| match bytes.starts_with(container::ZIP_MAGIC) {
        true => origin.error(format_args!("the archive is damaged or cut short: {cause}")),
        false => origin.error("this is not a class file, a DEX file or an archive"),
    })
}

/// Splits `META-INF/versions/11/a/B` into 11 and `a/B`.
fn split_version(path: &[u8]) -> Option<(u16, &[u8])> {
    let rest =
        path.strip_prefix(VERSIONS_FOLDER).filter(|rest| matches!(rest, [b'1'..=b'9', ..]))?;
    let slash = rest.iter().position(|&byte| byte == b'/')?;
    Some((str::from_utf8(&rest[..slash]).ok()?.parse().ok()?, &rest[slash + 1..]))
}

/// A path is in UTF-8, which differs from a class's name beyond U+FFFF.
fn modified_utf8(path: &[u8]) -> Bytes {
    match str::from_utf8(path) {
        Ok(text) if !text.is_ascii() => Mutf8::encode(text.encode_utf16()).collect(),
        _ => Bytes::copy_from_slice(path),
    }
}
