//! A class path as `java` reads it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use oatmill_classpath::{
    Class, ClassPath, Dex, Source, dex_in, expand_wildcard, is_loadable, loadable_parts,
};
use oatmill_model::{ClassName, Mutf8};

/// A class path in which each `folder/*` has been replaced by the files there, if there are any.
pub(super) struct Expansion {
    /// With the JARs, as on `java`.
    pub(super) for_java: OsString,
    /// With `.dex` and `.apk` files too.
    pub(super) for_android: OsString,
}

impl Expansion {
    pub(super) fn of(class_path: &OsStr) -> Self {
        let is_jar = |file: &Path| file.extension().is_some_and(|it| it == "jar" || it == "JAR");
        let (mut for_java, mut for_android) = (Vec::new(), Vec::new());
        for part in class_path.as_bytes().split(|&byte| byte == b':').map(OsStr::from_bytes) {
            let files = files_of_wildcard(part).unwrap_or_default();
            let select = |parts: &mut Vec<OsString>, is_taken: &dyn Fn(&Path) -> bool| {
                let taken =
                    Vec::from_iter(files.iter().filter(|it| is_taken(it.as_ref())).cloned());
                parts.extend(if taken.is_empty() { vec![part.into()] } else { taken });
            };
            select(&mut for_java, &is_jar);
            select(&mut for_android, &is_loadable);
        }
        let [for_java, for_android] = [for_java, for_android].map(|it| it.join(":".as_ref()));
        Self { for_java, for_android }
    }

    /// Whether the program that starts in this class is one that `java` could run.
    pub(super) fn suits_java(&self, main: &OsStr, release: u16) -> bool {
        let has_main = || {
            let sources = loadable_parts(&self.for_java).map(|part| Source::Path(part.into()));
            let name = main.to_string_lossy().replace('.', "/");
            let name = Vec::from_iter(Mutf8::encode(name.encode_utf16()));
            let classes = ClassPath::of_loader(release, &Vec::from_iter(sources));
            let main = classes.find(ClassName(Mutf8(&name)));
            main.is_some_and(|main| !main.load().is_ok_and(Class::is_dex))
        };
        self.for_java == self.for_android || dex(&self.for_java) != Dex::Code && has_main()
    }
}

pub(crate) fn expand_wildcards(class_path: &OsStr) -> OsString {
    Expansion::of(class_path).for_java
}

fn files_of_wildcard(part: &OsStr) -> Option<Vec<OsString>> {
    let folder = part.as_bytes().strip_suffix(b"*").filter(|it| matches!(it, [] | [.., b'/']))?;
    let folder = OsStr::from_bytes(folder);
    let files = expand_wildcard(&Path::new(".").join(folder)).ok()?;
    let names = files.iter().filter_map(|file| file.file_name());
    Some(names.map(|name| OsString::from_iter([folder, name])).collect())
}

pub(super) fn dex(class_path: &OsStr) -> Dex {
    loadable_parts(class_path).map(dex_in).max().unwrap_or_default()
}
