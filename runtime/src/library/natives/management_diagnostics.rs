//! Heap dumps and diagnostic commands.

use std::path::PathBuf;

use super::table::Unused;
use super::{Native, natives};
use crate::classes::exception::non_null;
use crate::classes::jdk::lang::OBJECT;
use crate::classes::strings;
use crate::library::jdk::management::{
    ARGUMENT_INFO, ARGUMENT_INFO_NEW, COMMAND_INFO, COMMAND_INFO_NEW, list_of,
};
use crate::library::jdk::platform_text;
use crate::library::management::commands::{self, COMMANDS, Command, Parameter};
use crate::library::prelude::*;
use crate::library::{management, reflect};

pub(super) const NATIVES: &[Native] = natives! {
    "com/sun/management/internal/DiagnosticCommandImpl" {
        "executeDiagnosticCommand" => |thread: &'t Thread, _: Unused, line: Object| {
            strings::new(thread, &commands::execute(thread, &strings::to_rust(thread, line))?)
        },
        "getDiagnosticCommandInfo" => |thread: &'t Thread, _: Unused, names: Object| {
            let class = COMMAND_INFO.load(thread)?;
            reflect::array_of(thread, class, names.elements(thread), |thread, name| {
                let name = strings::to_rust(thread, non_null(thread, name)?);
                command_info(thread, commands::find(thread, &name)?)
            })
        },
        "getDiagnosticCommands" => |thread: &'t Thread| {
            strings::new_array(thread, &Vec::from_iter(COMMANDS.iter().map(|it| it.name)))
        },
        // Listeners hear of new commands, and there are never any.
        "setNotificationEnabled" => |_: &Thread| Ok(()),
    }
    "com/sun/management/internal/HotSpotDiagnostic" {
        "dumpHeap0" => dump_heap,
    }
};

const IO_EXCEPTION: Exception = Exception(ClassName::plain("java/io/IOException"));

fn dump_heap(thread: &Thread, _: Unused, path: Object, only_live: bool) -> Result<()> {
    let path = PathBuf::from(platform_text::encode(thread, path)?);
    let size = management::dump_heap(thread, &path, only_live);
    size.map(drop)
        .map_err(|error| IO_EXCEPTION.throw(thread, format_args!("{}: {error}", path.display())))
}

fn texts<'t>(thread: &'t Thread, texts: &[Option<&str>]) -> Result<Vec<Value<'t>>> {
    let text = |text: &Option<&str>| text.map(|text| strings::new(thread, text)).transpose();
    texts.iter().map(|it| text(it).map(Value::from)).collect()
}

fn command_info<'t>(thread: &'t Thread, command: &Command) -> Result<Object<'t>> {
    let (descriptor, permission) = *COMMAND_INFO_NEW;
    let mut args = texts(thread, &[command.name, command.description, command.impact].map(Some))?;
    args.extend(texts(thread, permission)?);
    let parameters = command.parameter;
    let parameters = reflect::array_of(thread, OBJECT.load(thread)?, parameters, |thread, it| {
        argument_info(thread, it)
    })?;
    let is_enabled = true;
    args.extend([is_enabled.into(), list_of(thread, parameters)?]);
    COMMAND_INFO.construct(thread, descriptor, &args)
}

fn argument_info(thread: &Thread, parameter: Parameter) -> Result<Object<'_>> {
    let is_option = parameter.is_switch();
    let (ty, default, position) =
        if is_option { ("BOOLEAN", Some("false"), -1) } else { ("STRING", None, 0) };
    let mut args =
        texts(thread, &[Some(parameter.name), Some(parameter.description), Some(ty), default])?;
    let (is_mandatory, is_multiple) = (false, false);
    args.extend([is_mandatory.into(), is_option.into(), is_multiple.into(), Value::Int(position)]);
    ARGUMENT_INFO.construct(thread, ARGUMENT_INFO_NEW, &args)
}
