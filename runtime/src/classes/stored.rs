//! Loaders and modules in a boot image. They refer to each other by their places in two lists.

use std::sync::atomic::Ordering;

use super::tables::Identity;
use super::{Audience, Module, dormant, method};
use crate::classes::CLASSES;
use crate::classes::prelude::*;
use crate::memory::{Reader, Writer};

/// Whether a boot image can hold the classes so far, and all natives that were called pass a test.
pub(crate) fn can_be_stored(is_harmless: fn(Method) -> bool) -> bool {
    !method::has_adapters()
        && !Group::any_exists()
        && Class::all().all(|it| dormant::can_wake(it) && it.called_natives().all(is_harmless))
}

fn place_of<T: PartialEq>(list: &[T], item: T) -> u32 {
    list.iter().position(|other| *other == item).expect("all are listed") as u32
}

/// The unnamed modules come first, in the order of their loaders.
fn all_modules(loaders: &[Loader], named: impl Iterator<Item = Module>) -> Vec<Module> {
    loaders.iter().map(|loader| loader.unnamed_module()).chain(named).collect()
}

fn all_audiences(modules: &[Module]) -> Vec<Audience> {
    let single = modules.iter().copied().map(Audience::Only);
    [Audience::All, Audience::AllUnnamed].into_iter().chain(single).collect()
}

pub(crate) fn store(out: &mut Writer) {
    dormant::store(out);
    let (others, named) = (CLASSES.loader.loaders.entries(), CLASSES.module.named.entries());
    out.put(&CLASSES.loader.next_space.load(Ordering::Relaxed));
    out.list(others.iter().map(|&(identity, loader)| (identity, loader.0.package_space)));
    let loaders: Vec<_> =
        [Loader::boot()].into_iter().chain(others.iter().map(|it| it.1)).collect();
    out.list(named.iter().map(|&(identity, module)| {
        let name = module.name().unwrap_or_default().to_owned();
        (identity, (name, place_of(&loaders, module.loader())))
    }));
    let modules = all_modules(&loaders, named.iter().map(|it| it.1));
    let audiences = all_audiences(&modules);
    let places =
        |some: Vec<_>| some.into_iter().map(|it| place_of(&audiences, it)).collect::<Vec<_>>();

    for loader in loaders.iter().map(|loader| loader.0) {
        let (classes, packages) = (loader.classes.read().unwrap(), loader.packages.read().unwrap());
        out.list(classes.iter().map(|(name, &record)| (name.bytes(), record)));
        out.list(packages.iter().map(|(&name, &module)| (name, place_of(&modules, module))));
    }
    for module in modules.iter().map(|module| module.0) {
        out.put(&(module.object.get().copied(), module.declaration.get().cloned()));
        // The set is in the order of addresses, and an image must be the same each time.
        let mut reads = places(module.reads.read().unwrap().iter().copied().collect());
        reads.sort_unstable();
        out.put(&reads);
        let exports = module.exports.read().unwrap();
        out.list(exports.iter().map(|(&package, to)| (package, places(to.clone()))));
    }
    method::store(out);
}

pub(crate) fn restore(input: &mut Reader) {
    dormant::restore(input);
    CLASSES.loader.next_space.store(input.get(), Ordering::Relaxed);
    let others = input.list().map(|(identity, package_space): (Identity, _)| {
        let loader = Loader::new(identity.1, package_space);
        CLASSES.loader.loaders.insert(identity, loader);
        loader
    });
    let loaders: Vec<_> = [Loader::boot()].into_iter().chain(others).collect();
    let named = input.list().map(|(identity, (name, loader)): (Identity, (_, u32))| {
        let module = Module::named(name, loaders[loader as usize], identity.1);
        CLASSES.module.named.insert(identity, module);
        module
    });
    let modules = all_modules(&loaders, named);
    let audiences = all_audiences(&modules);
    let audience = |place: u32| audiences[place as usize];

    for loader in loaders.iter().map(|loader| loader.0) {
        let classes = input.list().map(|(name, record)| (ClassName(Mutf8(name)), record));
        *loader.classes.write().unwrap() = classes.collect();
        let packages = input.list().map(|(name, place): (_, u32)| (name, modules[place as usize]));
        *loader.packages.write().unwrap() = packages.collect();
    }
    for module in modules.iter().map(|module| module.0) {
        if let Some(object) = input.get() {
            module.object.get_or_init(|| object);
        }
        if let Some(declaration) = input.get() {
            module.declaration.get_or_init(|| declaration);
        }
        *module.reads.write().unwrap() = input.list().map(audience).collect();
        let export = |(package, to): (_, Vec<_>)| (package, to.into_iter().map(audience).collect());
        *module.exports.write().unwrap() = input.list().map(export).collect();
    }
    method::restore(input);
}
