//! Slots as rows of numbers.

use oatmill_model::{
    CallKind, ClassName, FieldAccess, FieldRef, FieldType, MethodRef, MethodType, Mutf8, Slot,
};

use crate::schema::SlotRow;

/// A method's `detail` has its place among these above its kind of call.
const TAGS: [Option<bool>; 3] = [None, Some(false), Some(true)];
const TAG_SHIFT: u32 = 3;

/// The variants of [`Slot`], in the order in which a file groups them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names are those of the variants")]
pub enum SlotKind {
    Class,
    String,
    Field,
    Method,
    Dynamic,
    Validity,
    Counter,
}

impl SlotKind {
    /// Every kind, in the order of its discriminant.
    pub const ALL: [Self; 7] = [
        Self::Class,
        Self::String,
        Self::Field,
        Self::Method,
        Self::Dynamic,
        Self::Validity,
        Self::Counter,
    ];
}

impl SlotRow {
    /// Encodes a slot, given the number of each string.
    pub(crate) fn encode<'a>(slot: Slot<'a>, mut number: impl FnMut(&[u8]) -> u32) -> Self {
        let parts =
            |method: MethodRef<'a>| [method.class.0, method.name, method.ty.text()].map(Some);
        let (kind, detail, parts, referrer) = match slot {
            Slot::Class { name, referrer } => {
                (SlotKind::Class, 0, [Some(name.0), None, None], referrer)
            }
            Slot::String(text) => (SlotKind::String, 0, [None, Some(text), None], None),
            Slot::Field { field, access, referrer } => {
                let parts = [field.class.0, field.name, field.ty.text()].map(Some);
                (SlotKind::Field, access as u32, parts, Some(referrer))
            }
            Slot::Method { method, kind, referrer, names_interface } => {
                let tag = TAGS.iter().position(|&tag| tag == names_interface).unwrap_or(0);
                (SlotKind::Method, kind as u32 | (tag as u32) << TAG_SHIFT, parts(method), referrer)
            }
            Slot::Dynamic { host, offset } => (SlotKind::Dynamic, offset, parts(host), None),
            Slot::Validity => (SlotKind::Validity, 0, [None; 3], None),
            Slot::Counter(method) => (SlotKind::Counter, 0, parts(method), None),
        };
        let [class, name, ty] = parts.map(|part| part.map_or(0, |text| number(text.0)));
        let referrer = referrer.map_or(0, |class| number(class.bytes()));
        Self { kind: kind as u32, detail, class, name, ty, referrer }
    }

    /// The inverse of [`Self::encode`], or `None` if the row is not one that it gives.
    pub(crate) fn decode<'a>(self, string: impl Fn(u32) -> Option<Mutf8<'a>>) -> Option<Slot<'a>> {
        let referrer = match self.referrer {
            0 => None,
            number => Some(ClassName(string(number)?)),
        };
        let class = || string(self.class).map(ClassName);
        let method = || method_ref([self.class, self.name, self.ty], &string);
        let detail = self.detail as usize;
        Some(match SlotKind::ALL.get(self.kind as usize)? {
            SlotKind::Class => Slot::Class { name: class()?, referrer },
            SlotKind::String => Slot::String(string(self.name)?),
            SlotKind::Field => {
                let (name, ty) = (string(self.name)?, FieldType::parse(string(self.ty)?)?);
                let field = FieldRef { class: class()?, name, ty };
                Slot::Field { field, access: *FieldAccess::ALL.get(detail)?, referrer: referrer? }
            }
            SlotKind::Method => Slot::Method {
                method: method()?,
                kind: *CallKind::ALL.get(detail % (1 << TAG_SHIFT))?,
                referrer,
                names_interface: *TAGS.get(detail >> TAG_SHIFT)?,
            },
            SlotKind::Dynamic => Slot::Dynamic { host: method()?, offset: self.detail },
            SlotKind::Validity => Slot::Validity,
            SlotKind::Counter => Slot::Counter(method()?),
        })
    }

    /// The same slot under another numbering of strings.
    pub(crate) fn renumber(self, numbers: &[u32]) -> Self {
        let [class, name, ty, referrer] =
            [self.class, self.name, self.ty, self.referrer].map(|old| numbers[old as usize]);
        Self { class, name, ty, referrer, ..self }
    }
}

/// The method that has these strings for class, name and type.
pub(crate) fn method_ref<'a>(
    [class, name, ty]: [u32; 3],
    string: impl Fn(u32) -> Option<Mutf8<'a>>,
) -> Option<MethodRef<'a>> {
    let ty = MethodType::parse(string(ty)?)?;
    Some(MethodRef { class: ClassName(string(class)?), name: string(name)?, ty })
}
