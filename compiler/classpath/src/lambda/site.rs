//! What a call site asks of `LambdaMetafactory`.

use oatmill_model::{ClassName, FieldType, MethodRef, MethodType, Mutf8};

use super::convert::is_adaptable;
use crate::{CallSite, Class, Constant, HandleKind, HandleTarget};

const FACTORY: &str = "java/lang/invoke/LambdaMetafactory";
const SERIALIZABLE: ClassName<'_> = ClassName::plain("java/io/Serializable");
const BOOTSTRAP_PREFIX: &[u8] =
    b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;";
const PLAIN_SUFFIX: &[u8] = b"Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;\
    Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;";
const FLAGGED_SUFFIX: &[u8] = b"[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
const FLAG_SERIALIZABLE: i32 = 1;
const FLAG_MARKERS: i32 = 2;
const FLAG_BRIDGES: i32 = 4;
/// A method's limit (JVMS 4.3.3).
const MAX_PARAMETERS: usize = 255;

/// The method that a lambda forwards to.
#[derive(Clone, Copy)]
pub(super) struct Implementation<'a> {
    pub(super) kind: HandleKind,
    pub(super) method: MethodRef<'a>,
    pub(super) names_interface: bool,
    /// The type of the method's class.
    owner: FieldType<'a>,
}

impl<'a> Implementation<'a> {
    /// Its parameters, starting with any receiver.
    pub(super) fn params(self) -> impl Iterator<Item = FieldType<'a>> {
        self.has_receiver().then_some(self.owner).into_iter().chain(self.method.ty.params())
    }

    /// Its result, which for a constructor is the new object.
    pub(super) fn result(self) -> Option<FieldType<'a>> {
        match self.kind {
            HandleKind::NewInvokeSpecial => Some(self.owner),
            _ => self.method.ty.result(),
        }
    }

    fn has_receiver(self) -> bool {
        !matches!(self.kind, HandleKind::InvokeStatic | HandleKind::NewInvokeSpecial)
    }
}

/// A lambda site whose arguments fit together.
pub(super) struct LambdaSite<'a> {
    /// Takes the captured values and returns the functional interface.
    pub(super) factory: MethodType<'a>,
    /// The functional interface and then the markers, each once.
    pub(super) interfaces: Vec<ClassName<'a>>,
    /// The name of the interface's method.
    pub(super) name: Mutf8<'a>,
    /// That method's erased type, and then its bridges'.
    pub(super) types: Vec<MethodType<'a>>,
    /// What the arguments are cast to.
    pub(super) dynamic: MethodType<'a>,
    pub(super) implementation: Implementation<'a>,
    pub(super) is_serializable: bool,
}

impl<'a> LambdaSite<'a> {
    /// Reads a site of `host`, unless it is no lambda or an unusual one. `text` is scratch space.
    pub(super) fn read(host: &Class, site: &CallSite<'a>, text: &'a mut Vec<u8>) -> Option<Self> {
        let takes_flags = takes_flags(site)?;
        let [
            Constant::MethodType(erased),
            Constant::MethodHandle(handle),
            Constant::MethodType(dynamic),
            ref rest @ ..,
        ] = site.bootstrap.arguments[..]
        else {
            return None;
        };
        let HandleTarget::Method(method, names_interface) = handle.target else { return None };
        let is_own = method.class == host.name();
        let names_interface = names_interface.unwrap_or(match is_own {
            true => host.is_interface(),
            false => handle.kind == HandleKind::InvokeInterface,
        });
        *text = method.class.descriptor();
        let owner = FieldType::parse(Mutf8(text))?;
        let mut this = Self {
            factory: site.ty,
            interfaces: vec![site.ty.result()?.class()?],
            name: site.name,
            types: vec![erased],
            dynamic,
            implementation: Implementation { kind: handle.kind, method, names_interface, owner },
            is_serializable: false,
        };
        let unread = if takes_flags { this.read_flags(rest)? } else { rest };
        // `invokespecial` and the serialized form both depend on the class that declares the
        // method, which in general only loading can find.
        let needs_declarer = this.is_serializable || handle.kind == HandleKind::InvokeSpecial;
        let knows_declarer = handle.kind == HandleKind::NewInvokeSpecial
            || is_own && host.find_method(method.name, method.ty).is_some();
        (unread.is_empty() && (knows_declarer || !needs_declarer) && this.is_consistent())
            .then_some(this)
    }

    /// Reads the arguments that only `altMetafactory` takes, and returns any that are left.
    fn read_flags<'r>(&mut self, arguments: &'r [Constant<'a>]) -> Option<&'r [Constant<'a>]> {
        let [Constant::Int(flags), ref rest @ ..] = *arguments else { return None };
        let (markers, rest) = split_counted(rest, flags & FLAG_MARKERS != 0)?;
        let (bridges, rest) = split_counted(rest, flags & FLAG_BRIDGES != 0)?;
        self.is_serializable = flags & FLAG_SERIALIZABLE != 0;
        let implied = self.is_serializable.then_some(Constant::Class(SERIALIZABLE));
        for &marker in markers.iter().chain(&implied) {
            let Constant::Class(marker) = marker else { return None };
            if !self.interfaces.contains(&marker) {
                self.interfaces.push(marker);
            }
        }
        for &bridge in bridges {
            let Constant::MethodType(bridge) = bridge else { return None };
            self.types.push(bridge);
        }
        Some(rest)
    }

    /// The checks of the JDK's factory, as far as they need no class to be loaded.
    fn is_consistent(&self) -> bool {
        let (implementation, dynamic) = (self.implementation, self.dynamic);
        let (captured, passed) = (self.factory.params().count(), dynamic.params().count());
        let mut captures = self.factory.params().zip(implementation.params()).enumerate();
        let mut arguments = dynamic.params().zip(implementation.params().skip(captured));
        let is_receiver = |place| place == 0 && implementation.has_receiver();
        let first = self.factory.params().chain(dynamic.params()).next();
        let erases = |erased: &MethodType<'_>| {
            erased.params().count() == passed
                && erased.params().zip(dynamic.params()).all(|(a, b)| a.storage() == b.storage())
                && match (dynamic.result(), erased.result()) {
                    (Some(from), Some(to)) => is_adaptable(from, to, true),
                    (from, to) => from == to,
                }
        };
        !self.name.0.starts_with(b"<")
            && captured + passed <= MAX_PARAMETERS
            && implementation.params().count() == captured + passed
            && (!is_receiver(0) || first.is_some_and(|receiver| receiver.class().is_some()))
            && captures.all(|(place, (from, to))| from == to || is_receiver(place))
            && arguments.all(|(from, to)| is_adaptable(from, to, true))
            && dynamic.result().is_none_or(|to| {
                implementation.result().is_some_and(|from| is_adaptable(from, to, false))
            })
            && self.types.iter().all(erases)
    }
}

/// Whether the bootstrap method is `altMetafactory` or `metafactory`, if it is either.
fn takes_flags(site: &CallSite<'_>) -> Option<bool> {
    let handle = site.bootstrap.handle;
    let method = handle.method().filter(|method| method.class.0 == FACTORY)?;
    match (handle.kind, method.name.0, method.ty.text().0.strip_prefix(BOOTSTRAP_PREFIX)?) {
        (HandleKind::InvokeStatic, b"metafactory", PLAIN_SUFFIX) => Some(false),
        (HandleKind::InvokeStatic, b"altMetafactory", FLAGGED_SUFFIX) => Some(true),
        _ => None,
    }
}

/// Splits off a list that starts with its length, or nothing if the list is absent.
fn split_counted<'r, 'a>(
    arguments: &'r [Constant<'a>],
    is_present: bool,
) -> Option<(&'r [Constant<'a>], &'r [Constant<'a>])> {
    match *arguments {
        _ if !is_present => Some((&[], arguments)),
        [Constant::Int(count @ 0..=255), ref rest @ ..] => rest.split_at_checked(count as usize),
        _ => None,
    }
}
