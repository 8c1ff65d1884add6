//! The VM's flags, as `HotSpotDiagnosticMXBean` reads and changes them.

use super::{Native, natives};
use crate::classes::exception::non_null;
use crate::classes::jdk::KnownClass;
use crate::classes::strings;
use crate::ground::config::config;
use crate::ground::flags::{FlagValue, Origin, Setting};
use crate::library::jdk::platform_text;
use crate::library::prelude::*;
use crate::library::reflect;

static FLAG: KnownClass = KnownClass::new("com/sun/management/internal/Flag");
const FLAG_NEW: &str =
    "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V";
static ORIGIN: KnownClass = KnownClass::new("com/sun/management/VMOption$Origin");

pub(super) const NATIVES: &[Native] = natives! {
    "com/sun/management/internal/Flag" {
        "getAllFlagNames" => |thread: &'t Thread| {
            strings::new_array(thread, &Vec::from_iter(config().flags.all().map(|(name, _)| name)))
        },
        "getFlags" => get_flags,
        "getInternalFlagCount" => |_: &Thread| Ok(config().flags.all().len() as i32),
        "initialize" => |_: &Thread| Ok(()),
        "setBooleanValue" => |thread: &Thread, name, is_on| set(thread, name, FlagValue::Switch(is_on)),
        "setDoubleValue" => |thread: &Thread, name, number| set(thread, name, FlagValue::Real(number)),
        "setLongValue" => |thread: &Thread, name, number| set(thread, name, FlagValue::Signed(number)),
        "setStringValue" => |thread: &Thread, name, text| {
            set(thread, name, FlagValue::Text(platform_text::encode(thread, text)?))
        },
    }
    "jdk/internal/platform/CgroupMetrics" {
        "isUseContainerSupport" => |_: &Thread| Ok(config().flags.use_container_support.get()),
    }
};

/// Fills an array with the flags of these names that there are, or with all, and counts them.
fn get_flags(thread: &Thread, names: Option<Object>, out: Object) -> Result<i32> {
    let mut flags = Vec::new();
    match names {
        None => flags.extend(config().flags.all()),
        Some(names) => {
            for name in names.elements(thread) {
                let name = strings::to_rust(thread, non_null(thread, name)?);
                flags.extend(config().flags.find(&name));
            }
        }
    }
    flags.truncate(out.length() as usize);
    for (&(name, flag), index) in flags.iter().zip(0..) {
        thread.scope(|thread| {
            describe(thread, name, flag).map(|it| out.set_element(index, Some(it)))
        })?;
    }
    Ok(flags.len() as i32)
}

fn describe<'t>(thread: &'t Thread, name: &str, flag: &dyn Setting) -> Result<Object<'t>> {
    let boxed = |storage, value| reflect::boxed(thread, storage, value);
    let value = match flag.value() {
        FlagValue::Switch(is_on) => boxed(Storage::Boolean, is_on.into())?,
        FlagValue::Signed(number) => boxed(Storage::Long, number.into())?,
        FlagValue::Unsigned(number) => boxed(Storage::Long, number.cast_signed().into())?,
        FlagValue::Real(number) => boxed(Storage::Double, number.into())?,
        FlagValue::Text(text) => Some(platform_text::decode(thread, text)?),
    };
    let (name, origin) = (strings::new(thread, name)?.into(), origin(thread, flag.origin())?);
    let (is_writeable, is_external) = (flag.is_manageable().into(), flag.is_manageable().into());
    FLAG.construct(thread, FLAG_NEW, &[name, value.into(), is_writeable, is_external, origin])
}

fn origin(thread: &Thread, origin: Origin) -> Result<Value<'_>> {
    let constant = ORIGIN.field(match origin {
        Origin::Default => "DEFAULT",
        Origin::CommandLine => "VM_CREATION",
        Origin::Environment => "ENVIRON_VAR",
        Origin::ConfigFile => "CONFIG_FILE",
        Origin::Ergonomic => "ERGONOMIC",
        Origin::Management => "MANAGEMENT",
    });
    ORIGIN.initialize(thread).map(|_| constant.get_static(thread))
}

fn set(thread: &Thread, name: Object, value: FlagValue) -> Result<()> {
    let name = strings::to_rust(thread, name);
    config().flags.find(&name).and_then(|(_, flag)| flag.manage(value)).ok_or_else(|| {
        Exception::ILLEGAL_ARGUMENT.throw(thread, format_args!("{name} cannot take that value"))
    })
}
