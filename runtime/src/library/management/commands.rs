//! The diagnostic commands of `DiagnosticCommandMBean`. Names and forms of output are `jcmd`'s.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::memory::{Pool, measure};
use super::thread_dump;
use super::threads::Locks;
use crate::classes::strings;
use crate::ground::config::{config, uptime};
use crate::library::jdk::management::{
    GET_PROPERTY, RUN_FINALIZATION, SERIALIZE_PROPERTIES, SYSTEM_PROPERTIES,
};
use crate::library::prelude::*;
use crate::memory::heap;

pub(crate) struct Command {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    /// How much it holds up the program.
    pub(crate) impact: &'static str,
    pub(crate) parameter: Option<Parameter>,
    /// It gets any argument. A switch is given only if it is on.
    run: fn(&Thread, Option<&str>) -> Result<String>,
}

/// An optional one. It is a switch if its name starts with a dash.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
}

const fn parameter(name: &'static str, description: &'static str) -> Option<Parameter> {
    Some(Parameter { name, description })
}

pub(crate) const COMMANDS: &[Command] = &[
    Command {
        name: "GC.class_histogram",
        description: "Count the objects of each class, and their bytes.",
        impact: "High",
        parameter: parameter("-all", "Also count unreachable objects"),
        run: |thread, all| Ok(histogram(thread, all.is_none())),
    },
    Command {
        name: "GC.heap_info",
        description: "Print the usage of each memory pool.",
        impact: "Low",
        parameter: None,
        run: |_, _| Ok(pools()),
    },
    Command {
        name: "GC.run",
        description: "Collect the whole heap.",
        impact: "Medium",
        parameter: None,
        run: |thread, _| {
            thread.collect(heap::Cause::Request);
            Ok(String::new())
        },
    },
    Command {
        name: "GC.run_finalization",
        description: "Run the finalizers that are due.",
        impact: "Medium",
        parameter: None,
        run: |thread, _| RUN_FINALIZATION.call(thread, &[]).map(|_| String::new()),
    },
    Command {
        name: "Thread.print",
        description: "Print the stack and the monitors of each thread, and any deadlocks.",
        impact: "Medium",
        parameter: parameter("-l", "Also print the locks of java.util.concurrent"),
        run: |thread, all| {
            Ok(thread_dump::text(thread, all.map_or(Locks::OfFrames, |_| Locks::All)))
        },
    },
    Command {
        name: "VM.command_line",
        description: "Print how the VM was started.",
        impact: "Low",
        parameter: None,
        run: |thread, _| command_line(thread),
    },
    Command {
        name: "VM.flags",
        description: "Print the -XX flags that do not have their defaults.",
        impact: "Low",
        parameter: parameter("-all", "Print every flag"),
        run: |_, all| {
            Ok(all.map_or_else(|| config().flags.chosen_line(), |_| config().flags.table()))
        },
    },
    Command {
        name: "VM.system_properties",
        description: "Print the system properties.",
        impact: "Low",
        parameter: None,
        run: |thread, _| {
            let latin1 = SERIALIZE_PROPERTIES.call(thread, &[])?.object().map(Object::to_vec::<u8>);
            Ok(latin1.into_iter().flatten().map(char::from).collect())
        },
    },
    Command {
        name: "VM.uptime",
        description: "Print how long the VM has run.",
        impact: "Low",
        parameter: None,
        run: |_, _| Ok(format!("{:.3} s\n", uptime().as_secs_f64())),
    },
    Command {
        name: "VM.version",
        description: "Print the versions of the VM and of the JDK.",
        impact: "Low",
        parameter: None,
        run: |thread, _| {
            let (own, jdk) = (env!("CARGO_PKG_VERSION"), property(thread, "java.version")?);
            Ok(format!("oatmill version {own}\nJDK {jdk}\n"))
        },
    },
    Command {
        name: "help",
        description: "List the commands, or describe one.",
        impact: "Low",
        parameter: parameter("command name", "The command to describe"),
        run: help,
    },
];

impl Parameter {
    pub(crate) fn is_switch(self) -> bool {
        self.name.starts_with('-')
    }

    /// The argument that a word gives, if the word is meant for it.
    fn read(self, word: &str) -> Option<Option<&str>> {
        match word.strip_prefix(self.name) {
            _ if !self.is_switch() => Some(Some(word)),
            Some("" | "=true") => Some(Some(word)),
            Some("=false") => Some(None),
            _ => None,
        }
    }
}

pub(crate) fn find(thread: &Thread, name: &str) -> Result<&'static Command> {
    let unknown = || {
        Exception::ILLEGAL_ARGUMENT
            .throw(thread, format_args!("Unknown diagnostic command '{name}'"))
    };
    COMMANDS.iter().find(|command| command.name == name).ok_or_else(unknown)
}

/// Runs a name and any argument, and returns what the command prints.
pub(crate) fn execute(thread: &Thread, line: &str) -> Result<String> {
    let mut words = line.split_whitespace();
    let command = find(thread, words.next().unwrap_or_default())?;
    let (mut parameter, mut argument) = (command.parameter, None);
    for word in words {
        argument = parameter.take().and_then(|it| it.read(word)).ok_or_else(|| {
            let message = format_args!("Unknown argument '{word}' in diagnostic command.");
            Exception::ILLEGAL_ARGUMENT.throw(thread, message)
        })?;
    }
    (command.run)(thread, argument)
}

fn help(thread: &Thread, name: Option<&str>) -> Result<String> {
    // No command is ever left out of the list, so `-all` adds nothing.
    let Some(name) = name.filter(|&name| name != "-all") else {
        let names = COMMANDS.iter().map(|command| format!("{}\n", command.name));
        return Ok(format!("The following commands are available:\n{}", String::from_iter(names)));
    };
    let Command { description, impact, parameter, .. } = find(thread, name)?;
    let parameter = parameter.map(|it| format!(" [{0}]\n\t{0} : {1}", it.name, it.description));
    let parameter = parameter.unwrap_or_default();
    Ok(format!("{name}\n{description}\n\nImpact: {impact}\n\nSyntax : {name}{parameter}\n"))
}

/// No security manager is asked, as a command has a permission of its own.
pub(super) fn property(thread: &Thread, name: &str) -> Result<String> {
    let args = [SYSTEM_PROPERTIES.get_static(thread), strings::new(thread, name)?.into()];
    let value = GET_PROPERTY.call_virtual(thread, &args)?.object();
    Ok(value.map(|value| strings::to_rust(thread, value)).unwrap_or_default())
}

fn command_line(thread: &Thread) -> Result<String> {
    Ok(format!(
        "VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\n",
        config().vm_options.join(" ".as_ref()).display(),
        property(thread, "sun.java.command")?,
        config().class_path().unwrap_or_default().display(),
    ))
}

fn pools() -> String {
    let line = |(pool, usage): (Pool, super::memory::Usage)| {
        format!(
            " {:<15} total {}K, used {}K\n",
            pool.name(),
            usage.committed >> 10,
            usage.used >> 10
        )
    };
    Pool::ALL.into_iter().zip(measure()).map(line).collect()
}

fn histogram(thread: &Thread, only_live: bool) -> String {
    // The count and the bytes, by the record of the class.
    let mut tallies = FxHashMap::<RecordAddress, (u64, u64)>::default();
    thread.stop_the_world(|all| {
        if only_live {
            heap::collect(all, heap::Cause::Inspection);
        }
        for object in heap::objects(all) {
            let (count, bytes) = tallies.entry(object.class().record()).or_default();
            (*count, *bytes) = (*count + 1, *bytes + heap::size_of(object));
        }
    });
    let mut rows = Vec::from_iter(tallies);
    rows.sort_by_key(|&(record, (_, bytes))| (Reverse(bytes), record));
    let heading = " num     #instances         #bytes  class name (module)";
    let mut text = format!("{heading}\n{}\n", "-".repeat(heading.len()));
    let (mut all_count, mut all_bytes) = (0, 0);
    for (rank, (record, (count, bytes))) in (1..).zip(rows) {
        let class = Class::of_record(record);
        let module = super::module_text(class).map(|it| format!(" ({it})")).unwrap_or_default();
        text += &format!("{rank:>4}: {count:>13} {bytes:>14}  {}{module}\n", class.java_name());
        (all_count, all_bytes) = (all_count + count, all_bytes + bytes);
    }
    text + &format!("Total {all_count:>13} {all_bytes:>14}\n")
}
