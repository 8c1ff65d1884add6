use proptest::prelude::*;

use super::*;

schema! {
    Old:
    Pairs: OldPair { a, b, }
    Singles: OldSingle { a, }
}

schema! {
    New:
    Pairs: NewPair { a, b, added, }
    Singles: NewSingle { a, }
    Added: AddedRow { a, }
}

schema! {
    Coded:
    Mixed: Mixed { rising: Rising, fixed, small: Small, near: Near, sparse: Sparse, }
    After: AfterRow { a, }
    Narrow: NarrowRow { a: Near, }
}

fn sizes<S: Schema>(bytes: &[u8]) -> Vec<crate::Size> {
    let mut sizes = Directory::<S>::no_sizes();
    Directory::<S>::parse(bytes).unwrap().add_sizes(bytes, &mut sizes);
    sizes
}

fn pack_mixed(rows: &[Mixed]) -> Vec<u8> {
    let mut writer = GroupWriter::new();
    writer.table(rows.iter().copied());
    writer.table([AfterRow { a: 7 }].into_iter());
    writer.finish().to_vec()
}

/// Sorted by their first column.
fn mixed() -> impl Strategy<Value = Vec<Mixed>> {
    let cell = prop::sample::select(&[0, 1, 2, 1 << 31, u32::MAX][..]);
    let columns = (0..70usize).prop_flat_map(move |rows| {
        let extremes = prop::collection::vec(cell.clone(), rows);
        prop::array::uniform5(prop_oneof![column(rows), extremes])
    });
    columns.prop_map(|mut columns| {
        columns[0].sort_unstable();
        (0..columns[0].len()).map(|row| Mixed::from_cells(|column| columns[column][row])).collect()
    })
}

fn rows<R: Row>(bytes: &[u8]) -> Vec<R> {
    Directory::parse(bytes).unwrap().table(bytes).rows().collect()
}

/// Columns of every width are equally likely.
fn column(rows: usize) -> impl Strategy<Value = Vec<u32>> {
    (0..=32u32)
        .prop_flat_map(move |bits| prop::collection::vec(0..=u32::MAX.unbounded_shr(bits), rows))
}

fn pairs() -> impl Strategy<Value = Vec<OldPair>> {
    let columns = prop_oneof![0..14usize, 250..260usize].prop_flat_map(|n| (column(n), column(n)));
    columns.prop_map(|(a, b)| a.into_iter().zip(b).map(|(a, b)| OldPair { a, b }).collect())
}

fn pack(pairs: &[OldPair], single: u32) -> Vec<u8> {
    let mut writer = GroupWriter::new();
    writer.table(pairs.iter().copied());
    writer.table([OldSingle { a: single }].into_iter());
    writer.finish().to_vec()
}

#[test]
fn the_encoding_is_fixed() {
    // Two tables. Two rows of two columns, 3 and 13 bits wide. One row of one column of one bit.
    let bytes = pack(&[OldPair { a: 5, b: 0x1001 }, OldPair { a: 2, b: 0 }], 0);
    assert_eq!(bytes, [0x22, 0x32, 0xdc, 0xd0, 0x00, 0x28, 0x00, 0x10, 0x11, 0x00]);
}

#[test]
fn a_coded_cell_takes_bits_by_its_step() {
    let row = |n| Mixed { rising: n, near: 3 - n, sparse: n / 3 * 2, ..Mixed::default() };
    let [table, _, _] = sizes::<Coded>(&pack_mixed(&[0, 1, 2, 3].map(row))).try_into().unwrap();
    // The codes are 0 1 1 1, then 5 2 2 2 in a width of 3, then 0 0 0 3.
    assert_eq!(Vec::from_iter(table.children.iter().map(|it| it.bits)), [7, 0, 0, 13, 7]);
}

proptest! {
    #[test]
    fn coded_rows_are_read_in_order_by_index_and_by_search(given in mixed(), sought: u32) {
        let bytes = pack_mixed(&given);
        prop_assert_eq!(&rows::<Mixed>(&bytes), &given);
        prop_assert_eq!(rows::<AfterRow>(&bytes), [AfterRow { a: 7 }]);
        let table = Directory::parse(&bytes).unwrap().table::<Mixed>(&bytes);
        for index in 0..given.len() + 2 {
            prop_assert_eq!(table.get(index as u32), given.get(index).copied());
        }
        for sought in given.iter().map(|row| row.rising).chain([sought]) {
            let expected = (0..).zip(given.iter().copied()).find(|(_, row)| row.rising >= sought);
            prop_assert_eq!(table.seek(|row| row.rising < sought), expected);
        }
    }

    #[test]
    fn a_single_column_is_read_across_its_longer_blocks(cells in column(150)) {
        let mut writer = GroupWriter::new();
        writer.table(cells.iter().map(|&a| NarrowRow { a }));
        let bytes = writer.finish();
        let directory = Directory::<Coded>::parse(bytes).unwrap();
        let table = directory.table::<NarrowRow>(bytes);
        prop_assert!((0..).map_while(|index| table.get(index)).map(|row| row.a).eq(cells));
        prop_assert_eq!(directory.size(), bytes.len());
    }

    #[test]
    fn a_damaged_coded_table_is_read_without_a_fault(
        given in mixed(),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = pack_mixed(&given);
        *place.get_mut(&mut bytes) = byte;
        if let Some(directory) = Directory::parse(&bytes) {
            let table = directory.table::<Mixed>(&bytes);
            prop_assert!(table.rows().count() <= 8 * bytes.len());
            prop_assert!(table.partition_point(|row| row.rising < 9) <= table.len());
            sizes::<Coded>(&bytes);
        }
    }

    #[test]
    fn numbers_round_trip(numbers in column(20)) {
        let mut writer = bits::BitWriter::default();
        numbers.iter().for_each(|&number| writer.write_number(number));
        let mut reader = bits::BitReader { bytes: writer.flush(), position: 0 };
        prop_assert!(numbers.iter().all(|&number| reader.read_number() == number));
    }

    #[test]
    fn tables_round_trip_in_the_least_width(pairs in pairs(), single: u32) {
        let bytes = pack(&pairs, single);
        prop_assert_eq!(&rows::<OldPair>(&bytes), &pairs);
        prop_assert_eq!(rows::<OldSingle>(&bytes), [OldSingle { a: single }]);

        let directory = Directory::<Old>::parse(&bytes).unwrap();
        let widest = pairs.iter().map(|pair| bits::width(pair.b)).max().unwrap_or(0);
        let bits = u64::from(widest) * pairs.len() as u64;
        prop_assert_eq!(sizes::<Old>(&bytes)[0].children[1].bits, bits);
        prop_assert_eq!(directory.size(), bytes.len());
    }

    #[test]
    fn a_new_reader_finds_zeros_where_an_old_writer_wrote_nothing(pairs in pairs()) {
        let bytes = pack(&pairs, 7);
        let expected = pairs.iter().map(|&OldPair { a, b }| NewPair { a, b, added: 0 });
        prop_assert!(expected.eq(rows::<NewPair>(&bytes)));
        prop_assert_eq!(rows::<AddedRow>(&bytes), []);
    }

    #[test]
    fn an_old_reader_passes_over_what_is_new(pairs in pairs(), added: u32) {
        let mut writer = GroupWriter::new();
        writer.table(pairs.iter().map(|&OldPair { a, b }| NewPair { a, b, added }));
        writer.table([NewSingle { a: 7 }].into_iter());
        writer.table([AddedRow { a: added }].into_iter());
        prop_assert_eq!(rows::<OldPair>(writer.finish()), pairs);
        prop_assert_eq!(rows::<OldSingle>(writer.finish()), [OldSingle { a: 7 }]);
    }

    #[test]
    fn a_cut_group_is_refused(pairs in pairs(), cut: prop::sample::Index) {
        let bytes = pack(&pairs, 7);
        prop_assert!(Directory::<Old>::parse(&bytes[..cut.index(bytes.len())]).is_none());
    }

    #[test]
    fn any_bytes_hold_no_more_rows_than_bits(bytes: Vec<u8>) {
        if Directory::<Old>::parse(&bytes).is_some() {
            prop_assert!(rows::<OldPair>(&bytes).len() <= 8 * bytes.len());
        }
    }
}
