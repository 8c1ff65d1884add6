//! Every table and column. Files depend on their order: add at the end, and let zero mean "none".
//!
//! A column that names a string holds its number, or zero for no string. A file counts its strings
//! from 1 through `Strings`, then `Joined`, then `Constants`.

use crate::packing::schema;

pub(crate) const PAGE_SIZE: u32 = 4096;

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
        native_pc: Rising,
        kind,
        bytecode_pc: Near,
        /// Its native pc plus one.
        handler: Sparse,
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

    /// One row if the method is resumable, and else none.
    Exit: ExitRow {
        native_pc,
    }

    /// In a resumable method, a row for each site.
    Resumptions: ResumptionRow {
        /// Its number plus one, or zero for the entry check.
        instruction: Near,
        homes: Near,
    }

    /// The homes that its registers get, in the order in which the code was made.
    Homes: HomeRow {
        register: Near,
        /// How far below the frame pointer, in units of four bytes, or zero for a constant.
        depth: Near,
        low: Small,
        high: Small,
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

    /// A row for each distinct offset of its own bytecode that a site leads to, by ascending offset,
    /// or none if no line is known.
    Lines: BlobLineRow {
        /// Plus one, or zero for none.
        line,
    }

    /// The distinct fingerprints of all methods that were inlined, whether or not they have a site.
    Inlinees: BlobInlineeRow {
        fingerprint,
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
        has_profile,
        is_portable,
    }

    /// The loader chain, in order.
    Inputs: InputRow {
        role,
        path,
        /// A string of 16 bytes, least significant first.
        hash,
    }

    /// Ranges of `.strtab`.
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
        /// Whether the compiler has left its verification to the runtime.
        is_unproven,
        /// In portable code, a string of the 16 bytes that its file hashes to, least significant first.
        digest,
        /// And one of the conditions on which it is valid, if the verifier has found those.
        conditions,
    }

    /// Sorted by class, name and type, as the ELF symbols are that give their addresses and sizes.
    Methods: MethodRow {
        /// Zero if it is to be taken from the method's symbol, as in some large files.
        name,
        ty,
        unused_1,
        /// An offset in `.oat.tables`.
        tables,
        unused_2,
        tier,
        /// Whether another method has the same body. No call is then bound to it.
        shares_code,
    }

    /// The distinct pieces of code, sorted by address.
    Bodies: BodyRow {
        unused_1,
        unused_2,
        unused_3,
        /// The first method that was linked with this body.
        method,
    }

    /// A row for each slot record, sorted by kind.
    Slots: SlotRow {
        kind: Rising,
        /// A field's access, a method's call kind and tag, or a dynamic slot's offset.
        detail: Small,
        class: Sparse,
        /// A member's name or a string's text.
        name: Sparse,
        ty: Sparse,
        referrer: Sparse,
    }

    /// Sorted by address.
    Thunks: ThunkRow {
        address: Rising,
        is_helper,
        /// The index of the slot or helper.
        operand: Near,
    }

    /// The distinct methods in which an inlined site or call lies.
    InlinedMethods: InlinedMethodRow {
        class,
        name,
        ty,
    }

    /// A row for each method, with what running it does not need.
    Details: DetailRow {
        bytecode_size: Small,
        /// The bytes after the code, padding included.
        literal_size: Small,
        /// The first of the lines that its blob had.
        first_line: Near,
        /// Its other lines start where those of the method before it end.
        lines_end: Rising,
    }

    /// Each method's lines after its first.
    Lines: LineRow {
        /// From the line before, as `Near` numbers it.
        step: Small,
    }

    /// Descriptors, which are mostly the names of classes.
    Joined: JoinedRow {
        /// Its parts start where those of the row before end.
        parts_end,
    }

    Parts: PartRow {
        /// One of `Strings`.
        string,
    }

    /// String constants. They lie end to end in a text that `Blocks` holds.
    Constants: ConstantRow {
        end: Rising,
    }

    /// Deflated pieces of that text, each of whole constants, end to end in `.oat.constants`.
    Blocks: BlockRow {
        text_end,
        deflated_end,
        /// Whether it holds the steps between its UTF-16 units: their low bytes, then their high.
        is_steps,
    }

    /// A row for each [`PAGE_SIZE`] addresses up to the last body, to shorten the search for one.
    Pages: PageRow {
        /// The number of bodies that start before the page.
        bodies_before,
    }

    /// A row for each method that was inlined into another, for when an agent redefines it.
    Inlinees: InlineeRow {
        /// The index of the other.
        method: Rising,
        fingerprint,
    }
}
