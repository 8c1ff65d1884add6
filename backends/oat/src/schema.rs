//! Every table and column. Files depend on their order: add at the end, and let zero mean "none".
//!
//! A column that names a string holds its index plus one, or zero for no string.

use crate::packing::schema;

schema! {
    /// The tables of one method. Native pcs are divided by the instruction alignment.
    MethodSchema:

    /// One row.
    Frame: FrameRow {
        size,
        roots_offset,
    }

    /// The pc table, sorted by its first two columns.
    Sites: SiteRow {
        native_pc,
        kind,
        bytecode_pc,
        /// Its native pc plus one.
        handler,
    }

    /// A row for each site, or none if no site has a root.
    SiteRoots: SiteRootsRow {
        /// The index of its mask's first word plus one, or zero for no roots.
        first_word,
    }

    /// The distinct masks, without their zero words. With up to 32 roots only `bits` takes space.
    RootWords: RootWordRow {
        bits,
        /// Bit 0 stands for root `32 * position`.
        position,
        /// Whether the next row belongs to the same mask.
        continues,
    }

    /// The inlined calls that a site lies in or under, sorted by start.
    Inlined: InlinedRow {
        /// The position of the callee's offset 0.
        start,
        /// The position of the call.
        call,
    }
}

schema! {
    /// What follows a method's tables in a file, if they have inlined calls. It stands apart since
    /// only `Link` knows these numbers.
    CalleeSchema:

    /// A row for each inlined call.
    Callees: CalleeRow {
        /// An index in the file's `InlinedMethods`.
        method,
    }
}

schema! {
    /// What a blob says in symbols, numbered within the blob. No file holds these. A group of
    /// [`FileSchema`] with only the blob's slots follows it.
    BlobSchema:

    Relocations: RelocationRow {
        offset,
        form,
        /// A `TargetKind`.
        target,
        /// The index of a slot or helper, or the offset of a literal.
        operand,
    }

    /// One row.
    Method: BlobMethodRow {
        class,
        name,
        ty,
        bytecode_size,
    }

    /// Their bytes lie end to end after the groups.
    Strings: BlobStringRow {
        length,
        hash,
    }

    /// A row for each inlined call.
    Callees: BlobCalleeRow {
        class,
        name,
        ty,
    }
}

schema! {
    /// The index of a file. Addresses are those of the ELF file.
    FileSchema:

    /// One row.
    Header: HeaderRow {
        compiler_build,
        cpu_features,
        options,
    }

    /// The loader chain, in order.
    Inputs: InputRow {
        role,
        path,
        /// A string of 16 bytes, least significant first.
        hash,
    }

    /// Ranges of `.strtab`, where the names and types of methods are parts of their symbols.
    Strings: StringRow {
        offset,
        length,
    }

    /// Sorted by name.
    Classes: ClassRow {
        name,
        slot,
        /// Its methods end where those of the next class start.
        first_method,
    }

    /// Sorted by class, name and type.
    Methods: MethodRow {
        name,
        ty,
        body,
        /// An offset in `.oat.tables`.
        tables,
        bytecode_size,
    }

    /// The distinct pieces of code, sorted by address.
    Bodies: BodyRow {
        address,
        code_size,
        /// The bytes after the code, padding included.
        literal_size,
        /// The first method that was linked with this body.
        method,
    }

    /// A row for each slot record, sorted by kind.
    Slots: SlotRow {
        kind,
        /// A field's access, a method's call kind or a dynamic slot's offset.
        detail,
        class,
        /// A member's name or a string's text.
        name,
        ty,
        referrer,
    }

    /// Sorted by address.
    Thunks: ThunkRow {
        address,
        is_helper,
        /// The index of the slot or helper.
        operand,
    }

    /// The distinct methods in which an inlined site or call lies.
    InlinedMethods: InlinedMethodRow {
        class,
        name,
        ty,
    }
}
