//! Access flags, which class files and DEX number alike.

bitflags::bitflags! {
    /// The flags of a class, a field or a method. Some bits have a name for each.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u32 {
        /// Accessible from anywhere.
        const PUBLIC = 0x1;
        /// Accessible within the nest.
        const PRIVATE = 0x2;
        /// Accessible within the package and from subclasses.
        const PROTECTED = 0x4;
        /// Belongs to the class, not to an instance.
        const STATIC = 0x8;
        /// Never extended, overridden or assigned from outside.
        const FINAL = 0x10;
        /// A method whose call takes a lock. DEX code locks by itself, and never has this flag.
        const SYNCHRONIZED = 0x20;
        /// A field that is never cached.
        const VOLATILE = 0x40;
        /// A method that a compiler made to forward to another.
        const BRIDGE = 0x40;
        /// A field that is not serialized.
        const TRANSIENT = 0x80;
        /// A method whose last parameter collects the remaining arguments.
        const VARARGS = 0x80;
        /// A method that is not written in bytecode.
        const NATIVE = 0x100;
        /// An interface.
        const INTERFACE = 0x200;
        /// A class without instances, or a method without a body.
        const ABSTRACT = 0x400;
        /// A `strictfp` method.
        const STRICT = 0x800;
        /// Absent from the source.
        const SYNTHETIC = 0x1000;
        /// An annotation interface.
        const ANNOTATION = 0x2000;
        /// An enum or one of its constants.
        const ENUM = 0x4000;
        /// A `module-info`, which is not a class.
        const MODULE = 0x8000;
        /// A DEX method that was `synchronized` in the source.
        const DECLARED_SYNCHRONIZED = 0x2_0000;
    }
}

impl AccessFlags {
    /// Those that JVMS 4.5 defines for a field.
    pub const OF_FIELDS: Self = Self::from_bits_retain(0x50df);
    /// Those that JVMS 4.6 defines for a method.
    pub const OF_METHODS: Self = Self::from_bits_retain(0x1dff);
}
