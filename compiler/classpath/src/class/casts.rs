//! The casts that DEX code lacks, and that only a run can find it to need.

use oatmill_model::{ClassName, Mutf8};

use super::{Class, Method};

/// The test of a register that an instruction uses as a class which is missing. Only null passes it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ImplicitCast {
    method: u32,
    position: u32,
    register: u16,
    class: Box<[u8]>,
}

impl ImplicitCast {
    /// One that goes before the instruction at this position.
    pub fn new(method: Method<'_>, position: u32, register: u16, class: ClassName<'_>) -> Self {
        Self { method: method.index(), position, register, class: class.bytes().into() }
    }
}

impl Class {
    /// Adds them to its code, which has yet to run. Each verification in one loader finds the same.
    pub fn add_casts(&self, casts: impl IntoIterator<Item = ImplicitCast>) {
        let mut casts = Vec::from_iter(casts);
        casts.sort_unstable();
        casts.dedup();
        self.casts.get_or_init(|| casts.into());
    }

    fn casts_from(&self, method: u32, position: u32) -> &[ImplicitCast] {
        let all = self.casts.get().map_or(&[][..], |all| all);
        &all[all.partition_point(|it| (it.method, it.position) < (method, position))..]
    }
}

impl<'a> Method<'a> {
    /// Whether any have been added to it.
    pub fn has_casts(self) -> bool {
        self.class().casts_from(self.index(), 0).first().is_some_and(|it| it.method == self.index())
    }

    /// The register and the class of each that goes before the instruction at this position.
    pub fn casts_at(self, position: u32) -> impl Iterator<Item = (u16, ClassName<'a>)> {
        let (place, later) =
            ((self.index(), position), self.class().casts_from(self.index(), position));
        let own = later.iter().take_while(move |it| (it.method, it.position) == place);
        own.map(|it| (it.register, ClassName(Mutf8(&it.class))))
    }
}
