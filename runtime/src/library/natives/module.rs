//! The module graph, as the JDK reports it to the VM.

use super::loader::internal_name;
use super::{Native, natives};
use crate::classes::exception::non_null;
use crate::classes::{Audience, Module, strings};
use crate::library::prelude::*;

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/Module" {
        "defineModule0" => define,
        "addReads0" => add_reads,
        "addExports0" => |thread: &Thread, from, package, to| export(thread, from, package, Audience::Only(Module::of(thread, to))),
        "addExportsToAll0" => |thread: &Thread, from, package| export(thread, from, package, Audience::All),
        "addExportsToAllUnnamed0" => |thread: &Thread, from, package| export(thread, from, package, Audience::AllUnnamed),
    }
};

fn define(
    thread: &Thread,
    module: Object,
    is_open: bool,
    version: Option<Object>,
    location: Option<Object>,
    packages: Option<Object>,
) -> Result<()> {
    let module = Module::of(thread, module);
    let [version, location] =
        [version, location].map(|text| text.map(|text| strings::to_rust(thread, text)));
    let packages = packages.map(|array| array.elements(thread)).unwrap_or_default().into_iter();
    let packages = packages.map(|name| Ok(internal_name(thread, non_null(thread, name)?).into()));
    module.declare(thread, is_open, version, location, packages.collect::<Result<_>>()?)
}

fn add_reads(thread: &Thread, from: Object, to: Option<Object>) -> Result<()> {
    let audience = to.map_or(Audience::AllUnnamed, |to| Audience::Only(Module::of(thread, to)));
    Module::of(thread, from).add_reads(audience);
    Ok(())
}

fn export(thread: &Thread, from: Object, package: Object, audience: Audience) -> Result<()> {
    Module::of(thread, from).add_exports(internal_name(thread, package).into(), audience);
    Ok(())
}
