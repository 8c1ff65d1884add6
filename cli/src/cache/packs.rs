//! The entries that hold [portable code](oatmill_compiler::portable), and their catalog.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use oatmill_compiler::BUILD;
use oatmill_oat::{Catalog, OatFile};
use xxhash_rust::xxh3::xxh3_64;

use super::index::{self, Index};
use super::{Cache, key, upkeep};

pub(super) const CATALOG_ENDING: &str = "catalog";

/// The packs as one run finds them. None is opened before a class leads to it.
pub(crate) struct Packs {
    folder: PathBuf,
    catalog: Catalog,
    files: Box<[OnceLock<Option<OatFile>>]>,
}

impl Packs {
    /// The one that is likely to have the class with this digest.
    pub(crate) fn find(&self, digest: u128) -> Option<&OatFile> {
        let number = self.catalog.find(digest)?;
        let path = || Some(self.folder.join(Path::new(&self.catalog.names()[number]).file_name()?));
        self.files[number].get_or_init(|| open(&path()?)).as_ref()
    }
}

impl Cache {
    /// There are none until something has been learned.
    pub(crate) fn packs(&self) -> Option<Packs> {
        let catalog = Catalog::open(&self.catalog_path()).ok()?;
        let files = catalog.names().iter().map(|_| OnceLock::new()).collect();
        Some(Packs { folder: self.folder.clone(), catalog, files })
    }

    /// Where a pack of this library's classes goes.
    pub(crate) fn pack_path(&self, library: &Path, digest: u128) -> PathBuf {
        let hash = xxh3_64(format!("{BUILD} {digest}").as_bytes());
        self.folder.join(format!("{}-{hash:016x}.oat", key::short_name_of(library)))
    }

    /// Writes the catalog of the packs that there are, and returns those. It removes any that is
    /// damaged, so that its classes are learned again.
    pub(crate) fn renew_catalog(&self) -> std::io::Result<Vec<OatFile>> {
        let paths = self.folder.read_dir()?.flatten().map(|file| file.path());
        let paths = paths.filter(|path| upkeep::is_ours(path) && upkeep::has_ending(path, "oat"));
        let mut files = Vec::from_iter(paths.filter_map(|path| OatFile::open(&path).ok()));
        files.retain(is_pack);
        for damaged in files.extract_if(.., |file| !is_vouched_for(file) && file.verify().is_err())
        {
            std::fs::remove_file(damaged.path())?;
        }
        Catalog::write(&self.catalog_path(), &files).map(|()| files)
    }

    fn catalog_path(&self) -> PathBuf {
        self.folder.join(format!("classes-{:016x}.{CATALOG_ENDING}", xxh3_64(BUILD.as_bytes())))
    }
}

/// Opens a pack if it is whole, and notes its use.
pub(crate) fn open(path: &Path) -> Option<OatFile> {
    let (start, index) = (SystemTime::now(), path.with_extension(index::ENDING));
    let file = OatFile::open(path).ok().filter(is_pack)?;
    if Index::read_if_current(&index, path, start).is_none() {
        file.verify().ok()?;
        let watched = vec![std::path::absolute(path).ok()?.into()];
        Index { watched, ..Index::default() }.write(&index, start);
    }
    Some(file)
}

/// Portable code uses no feature that some processor lacks.
fn is_pack(file: &OatFile) -> bool {
    file.header().options.is_portable && file.header().compiler_build == BUILD
}

fn is_vouched_for(file: &OatFile) -> bool {
    Index::read(&file.path().with_extension(index::ENDING), file.path(), SystemTime::now())
        .is_some()
}
