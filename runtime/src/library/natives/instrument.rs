//! `java.lang.instrument`. Each native takes the index of an agent after its receiver.

use super::table::Unused;
use super::{Native, natives};
use crate::classes::exception::non_null;
use crate::classes::{boot_path, strings};
use crate::library::agents::{self, Agent, Failure, Occasion};
use crate::library::jdk::agents::{DEFINED_BYTES, DEFINED_CLASS};
use crate::library::jdk::platform_text;
use crate::library::prelude::*;
use crate::library::reflect;
use crate::memory::heap;

pub(super) const NATIVES: &[Native] = natives! {
    "sun/instrument/InstrumentationImpl" {
        "appendToClassLoaderSearch0" => append,
        "getAllLoadedClasses0" => |thread: &'t Thread| {
            mirrors(thread, Class::all().filter(|class| !class.is_primitive()))
        },
        "getInitiatedClasses0" => initiated,
        "getObjectSize0" => |_: &Thread, _: Unused, _: Unused, object: Object| {
            Ok(object.with_raw(heap::size_of).cast_signed())
        },
        "isModifiableClass0" => |_: &Thread, _: Unused, _: Unused, class: Class| Ok(class.is_modifiable()),
        "isRetransformClassesSupported0" => |_: &Thread, _: Unused, agent| Ok(Agent::at(agent).can_retransform),
        "jarFile" => |thread: &'t Thread, _: Unused, agent| platform_text::decode(thread, &Agent::at(agent).jar),
        "loadAgent0" => start_for_launcher,
        "redefineClasses0" => redefine,
        "retransformClasses0" => |thread: &Thread, _: Unused, _: Unused, mirrors: Object| {
            let class = |mirror| non_null(thread, mirror).map(Class::of_mirror);
            agents::retransform(thread, mirrors.elements(thread).into_iter().map(class).collect::<Result<_>>()?)
        },
        "setHasRetransformableTransformers" => |_: &Thread, _: Unused, agent, exist| {
            Agent::at(agent).note_transformers(true, exist);
            Ok(())
        },
        "setHasTransformers" => |_: &Thread, _: Unused, agent, exist| {
            Agent::at(agent).note_transformers(false, exist);
            Ok(())
        },
        "setNativeMethodPrefixes" => |thread: &Thread, _: Unused, agent, prefixes: Object, can_retransform| {
            let prefixes = prefixes.elements(thread).into_iter().flatten();
            Agent::at(agent).set_prefixes(can_retransform, prefixes.map(|it| strings::to_mutf8(thread, it)).collect());
            Ok(())
        },
    }
};

fn append(thread: &Thread, _: Unused, _: Unused, jar: Object, is_for_boot: bool) -> Result<()> {
    if !is_for_boot {
        return agents::append_to_class_path(thread, jar);
    }
    boot_path::append(platform_text::encode(thread, jar)?.as_ref());
    Ok(())
}

/// None of the classes is unloaded while the others' mirrors are made.
fn mirrors(thread: &Thread, classes: impl Iterator<Item = Class>) -> Result<Object<'_>> {
    reflect::mirrors(thread, Vec::from_iter(classes.inspect(|class| _ = class.anchor(thread))))
}

fn initiated<'t>(
    thread: &'t Thread,
    _: Unused,
    _: Unused,
    loader: Option<Object>,
) -> Result<Object<'t>> {
    let mut classes = Loader::of(thread, loader).initiated();
    classes.extend(Class::all().filter(|class| class.is_primitive()));
    let with_arrays = |class| std::iter::successors(Some(class), |it: &Class| it.existing_array());
    mirrors(thread, classes.into_iter().flat_map(with_arrays).filter(|class| !class.is_primitive()))
}

fn redefine(thread: &Thread, _: Unused, _: Unused, definitions: Object) -> Result<()> {
    let read = |definition| {
        let definition = non_null(thread, definition)?;
        let [mirror, bytes] =
            [&DEFINED_CLASS, &DEFINED_BYTES].map(|it| it.get(thread, definition).object());
        Ok((Class::of_mirror(non_null(thread, mirror)?), non_null(thread, bytes)?.to_vec()))
    };
    agents::redefine(
        thread,
        definitions.elements(thread).into_iter().map(read).collect::<Result<_>>()?,
    )
}

fn start_for_launcher(thread: &Thread, jar: Object) -> Result<()> {
    let jar = platform_text::encode(thread, jar)?;
    agents::start(thread, &jar, Occasion::Launcher).map_err(|failure| match failure {
        Failure::Thrown(thrown) => thrown,
        _ => Exception::INTERNAL.throw(thread, format_args!("the agent cannot start: {failure}")),
    })
}
