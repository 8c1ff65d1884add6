//! What can be told of classes without loading one and without looking at the heap, and so on a
//! thread that is not attached. Where the answer is not known yet, it is no.

use std::sync::OnceLock;

use oatmill_classpath::Lambda;
use oatmill_model::FieldType;

use super::Module;
use super::class::package_of;
use super::constraints::{Constraints, base_name};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::ground::state;

state! {
    /// The JDK's own loaders, but for the boot loader.
    built_in: OnceLock<Box<[Loader]>> = OnceLock::new(),
}

/// Once the module system is up.
pub(crate) fn note_built_in_loaders() {
    let loaders = CLASSES.loader.loaders.entries().into_iter().map(|(_, loader)| loader);
    CLASSES.loaded.built_in.get_or_init(|| loaders.filter(|loader| loader.is_built_in()).collect());
}

pub(super) fn is_in_base(name: ClassName<'_>) -> bool {
    Loader::boot().module_of(package_of(name)) == Module::base()
}

impl Loader {
    fn is_known_built_in(self) -> bool {
        self == Self::boot()
            || CLASSES.loaded.built_in.get().is_some_and(|loaders| loaders.contains(&self))
            || Self::of_dex_path() == Some(self)
    }

    /// Whether the two would answer alike for a name that neither has loaded.
    pub(crate) fn always_agrees_with(self, other: Self) -> bool {
        self == other || self.is_known_built_in() && other.is_known_built_in()
    }

    /// The class that it means by a name that is no array's. A built-in loader need not have been
    /// asked for one of `java.base`.
    pub(crate) fn find_known(self, name: ClassName<'_>) -> Option<Class> {
        let delegates = self.is_known_built_in() && is_in_base(name);
        if delegates { Self::boot() } else { self }.find_loaded(name)
    }
}

impl Class {
    /// What [`Self::load_named`] would answer for a name that is no array's.
    pub(crate) fn find_named(self, name: ClassName<'_>) -> Option<Self> {
        if matches!(self.0.lazy.resolutions.get(name), Some(Err(_))) {
            return None;
        }
        let host = self.host();
        let own = [self, host].into_iter().find(|class| class.name_in_code() == name);
        let is_lambda = Lambda::host_name(name) == Some(host.name_in_code());
        own.or_else(|| is_lambda.then(|| host.existing_lambda_class(name))?)
            .or_else(|| self.loader().find_known(name))
    }

    /// What its own file calls it, which for a hidden class need not be its name.
    pub(crate) fn name_in_code(self) -> ClassName<'static> {
        self.linked().class().name()
    }

    /// Whether it has a name from `java.base` without being from there. The compiler knows some of
    /// those classes by name, but none of the accessors that reflection generates.
    pub(crate) fn poses_as_base(self) -> bool {
        let loader = self.loader();
        loader != Loader::boot() && !loader.defines_accessors() && is_in_base(self.name_in_code())
    }

    /// Itself, and all its supertypes.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        let supertypes = self.0.ancestors.iter().chain(&self.0.all_interfaces);
        std::iter::once(self).chain(supertypes.copied())
    }

    /// What [`Self::nest_host`] would answer.
    pub(crate) fn known_nest_host(self) -> Option<Self> {
        let Some(nestmate) = self.0.origin.nestmate else {
            let claim = self.linked().class().nest_host().filter(|_| !self.is_hidden());
            let Some(name) = claim else { return Some(self) };
            return self.loader().find_loaded(name).filter(|it| it.objection_to(self).is_none());
        };
        nestmate.known_nest_host()
    }

    /// Whether both mean the same classes by the names in these types.
    pub(crate) fn agrees_on<'a>(
        self,
        other: Self,
        types: impl Iterator<Item = FieldType<'a>>,
    ) -> bool {
        if self.loader().always_agrees_with(other.loader()) {
            return true;
        }
        let constraints = Constraints::lock();
        let meaning = |class: Self, name| {
            class.loader().find_known(name).or_else(|| constraints.meaning(class.loader(), name))
        };
        // Only the JDK may define a class in `java`.
        let mut names = types.filter_map(|ty| base_name(ty.class()?));
        names.all(|name| {
            name.bytes().starts_with(b"java/")
                || meaning(self, name).is_some_and(|own| meaning(other, name) == Some(own))
        })
    }
}
