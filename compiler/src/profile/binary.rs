//! Gives names to the indices of one of ART's binary profiles.

use oatmill_classpath::dex::DexFile;
use oatmill_classpath::dex::profile::{BinaryProfile, FileProfile, InlineCache, Receivers, Type};
use oatmill_classpath::{ClassPath, Code};
use oatmill_model::{ClassName, MethodRef};

use super::rule::{Cache, Flags, class_name};
use super::table::Table;

/// `invoke-virtual` and `invoke-interface`, and their forms for a range of registers.
const DISPATCHED_CALLS: [u8; 4] = [0x6e, 0x72, 0x74, 0x78];

/// A profile, and the file of a class path that each of its parts is for, if there is one.
struct Matched<'t> {
    profile: &'t BinaryProfile,
    path: &'t ClassPath,
    files: Vec<Option<&'t DexFile>>,
}

impl<'t> Table<'t> {
    /// Says whether any of the profile is for this class path. An index past a table is ignored.
    pub(super) fn add_binary(&mut self, profile: &'t BinaryProfile, path: &'t ClassPath) -> bool {
        let mut files = vec![None; profile.files.len()];
        for file in path.dex_files() {
            if let Some(number) = profile.part_for(file) {
                files[number] = Some(file);
            }
        }
        let matched = Matched { profile, path, files };
        for (part, file) in profile.files.iter().zip(&matched.files) {
            file.inspect(|file| matched.add(self, part, file));
        }
        matched.files.iter().any(Option::is_some)
    }
}

impl<'t> Matched<'t> {
    fn add(&self, table: &mut Table<'t>, part: &FileProfile, file: &'t DexFile) {
        part.classes.iter().filter_map(|&ty| self.name(ty)).for_each(|it| table.add_class(it));
        let method = |&index: &u16| file.method(index.into()).ok();
        for (list, flags) in
            [(&part.startup, Flags::STARTUP), (&part.post_startup, Flags::POST_STARTUP)]
        {
            list.iter().filter_map(method).for_each(|method| table.add_method(method, flags));
        }
        for (method, caches) in part.hot.iter().filter_map(|it| Some((method(&it.0)?, &it.1))) {
            table.add_method(method, Flags::HOT);
            for (declared, cache) in caches.iter().filter_map(|it| self.cache(method, it)) {
                table.add_receivers(method, Some(declared), cache);
            }
        }
    }

    fn name(&self, ty: Type) -> Option<ClassName<'t>> {
        match ty {
            Type::InFile(number, index) => {
                (*self.files.get(usize::from(number))?)?.class_name(index.into()).ok()
            }
            Type::Extra(index) => class_name(self.profile.descriptors.get(usize::from(index))?),
        }
    }

    /// The class that a call names, and its receivers.
    fn cache(
        &self,
        caller: MethodRef<'_>,
        (position, receivers): &InlineCache,
    ) -> Option<(ClassName<'t>, Cache<'t>)> {
        let class = self.path.find(caller.class)?.load().ok()?;
        let Code::Dex(code) = class.find_method(caller.name, caller.ty)?.code().ok()?? else {
            return None;
        };
        let position = usize::from(*position);
        code.unit(position).filter(|&unit| DISPATCHED_CALLS.contains(&(unit as u8)))?;
        let declared = code.file.method(code.unit(position + 1)?.into()).ok()?.class;
        Some((
            declared,
            match receivers {
                Receivers::Seen(types) => {
                    let classes = types.iter().map(|&ty| self.name(ty)).collect::<Option<_>>();
                    classes.map_or(Cache::Missing, Cache::Seen)
                }
                Receivers::Megamorphic => Cache::Megamorphic,
                Receivers::Missing => Cache::Missing,
            },
        ))
    }
}
