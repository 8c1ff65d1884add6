//! The classes that stand for a class's lambda sites.
//!
//! Each is named `Host$$Lambda$N`, where `N` is the site's index in the constant pool or in
//! `call_site_ids`, and does what the class that the JDK's `LambdaMetafactory` would spin does. It
//! is made from the host alone, so the compiler and the runtime always agree on it. It has no
//! constructor, since the site can fill in the fields for less than a call costs.
//!
//! No other class is consulted. So a hidden class must link with its host's rights, which reach an
//! inherited protected method, and types that are unrelated fail a cast where the JDK would refuse
//! to link the site.

mod convert;
mod generate;
mod site;
mod writer;

use oatmill_model::{ClassName, FieldRef, Mutf8};
use site::LambdaSite;

use crate::{CallSite, Class, Code, Constants};

/// The most bytes of classes that one host yields. Its remaining sites link at run time.
const MAX_BYTES: usize = 32 << 20;

/// How a lambda site gets its object.
#[derive(Clone, Copy, Debug)]
pub enum Lambda<'a> {
    /// It captures nothing, and reads the only instance from this static field.
    Shared(FieldRef<'a>),
    /// It allocates this class, stores its arguments in the [fields](Class::fields) in order, and
    /// publishes the object behind a fence. It calls no constructor.
    Capturing(&'a Class),
}

impl Lambda<'_> {
    /// What would be the host's name if this were the name of a hidden class.
    pub fn host_name(name: ClassName<'_>) -> Option<ClassName<'_>> {
        let digits = name.bytes().iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let host = name.bytes()[..name.bytes().len() - digits].strip_suffix(b"$$Lambda$")?;
        Some(ClassName(Mutf8(host)))
    }
}

impl Class {
    /// The lambda at a call site, given by its index in the constant pool or in `call_site_ids`.
    /// There is none if the site has another bootstrap method, or is unusual and links at run time.
    pub fn lambda(&self, site: u32) -> Option<Lambda<'_>> {
        let classes = self.hidden_classes();
        let class = &classes[classes.binary_search_by_key(&site, |class| site_of(class)).ok()?];
        Some(match class.fields().next() {
            Some(instance) if instance.is_static() => Lambda::Shared(instance.reference()),
            _ => Lambda::Capturing(class),
        })
    }
}

/// The number that ends a hidden class's name.
fn site_of(class: &Class) -> u32 {
    let digits = class.name().bytes().rsplit(|&byte| byte == b'$').next().unwrap_or_default();
    digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
}

/// The class files of `host`'s hidden classes.
pub(crate) fn class_files(host: &Class) -> Vec<Vec<u8>> {
    let files = site_indices(host).into_iter().filter_map(|index| {
        let site = match host.constants() {
            Constants::Jvm(pool) => pool.call_site(index as u16),
            Constants::Dex(file) => file.call_site(index),
        };
        class_file(host, index, &site.ok()?)
    });
    let mut total = 0;
    let within_budget = |file: &Vec<u8>| {
        total += file.len();
        total <= MAX_BYTES
    };
    files.take_while(within_budget).collect()
}

fn class_file(host: &Class, index: u32, site: &CallSite<'_>) -> Option<Vec<u8>> {
    let mut scratch = Vec::new();
    let site = LambdaSite::read(host, site, &mut scratch)?;
    let name = [host.name().bytes(), format!("$$Lambda${index}").as_bytes()].concat();
    generate::class_file(host, ClassName(Mutf8(&name)), &site)
}

/// The host's call sites, in ascending order. A malformed method is the front end's to report.
fn site_indices(host: &Class) -> Vec<u32> {
    let mut indices = Vec::new();
    match host.constants() {
        Constants::Jvm(pool) => indices.extend(pool.call_site_indices().map(u32::from)),
        Constants::Dex(file) if file.call_site_count() == 0 => {}
        // All classes of the file share the table, so only the code says whose a site is.
        Constants::Dex(_) => {
            for method in host.methods() {
                if let Ok(Some(Code::Dex(code))) = method.code() {
                    indices.extend(code.instructions().flatten().filter_map(|it| it.call_site()));
                }
            }
            indices.sort_unstable();
            indices.dedup();
        }
    }
    indices
}
