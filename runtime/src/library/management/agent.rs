//! The JDK's own agent for remote JMX, which is all Java code.

use std::ffi::OsString;

use super::commands::property;
use crate::classes::strings;
use crate::execution::call;
use crate::ground::config::config;
use crate::library::jdk::jni::SYSTEM_CLASS_LOADER;
use crate::library::jdk::management::{AGENT, AGENT_PREFIX, SET_PROPERTY, START_AGENT};
use crate::library::jdk::platform_text;
use crate::library::prelude::*;

/// Starts it, if a property asks for it.
pub(crate) fn start_agent(thread: &Thread) -> Result<()> {
    let asks = |name: &OsString| name.as_encoded_bytes().starts_with(AGENT_PREFIX.as_bytes());
    if !config().properties.keys().any(asks) {
        return Ok(());
    }
    let loader = Loader::of(thread, SYSTEM_CLASS_LOADER.call(thread, &[])?.object());
    let agent = loader.load(thread, AGENT)?;
    agent.initialize(thread)?;
    let start = agent.declared_method(START_AGENT, "()V").expect("the JDK has the method");
    call::call(thread, start, &[]).map(drop)
}

/// Puts in a `Properties` how the VM was started, and returns it.
pub(crate) fn describe_to_agent<'t>(
    thread: &'t Thread,
    properties: Object<'t>,
) -> Result<Object<'t>> {
    for (name, value) in [
        ("sun.java.command", property(thread, "sun.java.command")?.into()),
        ("sun.jvm.args", config().vm_options.join(" ".as_ref())),
        // Those of a `.hotspotrc` file.
        ("sun.jvm.flags", OsString::new()),
    ] {
        let args = [properties, strings::new(thread, name)?, platform_text::decode(thread, value)?];
        SET_PROPERTY.call(thread, &args.map(Value::from))?;
    }
    Ok(properties)
}
