//! Spells a table as a text profile.

use oatmill_model::{ClassName, Mutf8};

use super::rule::{Cache, LETTERS, MEGAMORPHIC, MISSING};
use super::table::{Entry, Table};

impl Table<'_> {
    /// Its classes and then its methods, each sorted. The format has no escapes, so a name that it
    /// would misread is left out.
    pub fn text(&self) -> Vec<u8> {
        let classes = self.classes.iter().filter_map(|&class| descriptor(class));
        let mut lines: Vec<_> = classes.collect();
        lines.sort_unstable();
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|entry| entry.method);
        lines.extend(entries.into_iter().filter_map(line));
        lines.into_iter().flat_map(|line| line.into_iter().chain(*b"\n")).collect()
    }
}

fn line(Entry { method, flags, caches }: &Entry<'_>) -> Option<Vec<u8>> {
    let mut types = method.ty.params().chain(method.ty.result());
    if !is_plain(method.name) || !types.all(|ty| is_plain(ty.text())) {
        return None;
    }
    let letters = LETTERS.into_iter().filter(|it| flags.contains(it.1)).map(|it| it.0);
    let mut line: Vec<_> = letters.chain(descriptor(method.class)?).collect();
    line.extend([b"->", method.name.0, method.ty.text().0].concat());

    let mut separator = &b"+]"[..];
    for (&declared, cache) in caches {
        // `profman` takes only a class here.
        let declared = ClassName(Mutf8(declared));
        let Some(declared) = descriptor(declared).filter(|it| it[0] == b'L') else { continue };
        let receivers = match cache {
            Cache::Seen(classes) => classes.iter().map(|&class| descriptor(class)).collect(),
            Cache::Megamorphic => Some(vec![MEGAMORPHIC.to_vec()]),
            Cache::Missing => None,
        };
        let receivers = receivers.map_or(MISSING.to_vec(), |all| all.join(&b','));
        line.extend([separator, &declared, &receivers].concat());
        separator = b"]";
    }
    Some(line)
}

fn descriptor(class: ClassName<'_>) -> Option<Vec<u8>> {
    is_plain(class.0).then(|| class.descriptor())
}

fn is_plain(name: Mutf8<'_>) -> bool {
    let is_special = |byte: &u8| b"*?+,]()\r\n".contains(byte);
    let has_arrow = name.0.windows(2).any(|pair| pair == b"->");
    let has_mark = name.0.windows(3).any(|bytes| bytes == "\u{feff}".as_bytes());
    !name.0.is_empty() && !name.0.iter().any(is_special) && !has_arrow && !has_mark
}
