//! `--stats` and `--diff`.

use serde_json::Value;

use super::{items, json, names, text, till};

/// Checks each kind against its children, and returns their sum.
fn bits(kinds: &Value) -> u64 {
    let own = |kind: &Value| {
        assert!(items(&kind["children"]).is_empty() || kind["bits"] == bits(&kind["children"]));
        kind["bits"].as_u64().unwrap()
    };
    items(kinds).iter().map(own).sum()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list).iter().find(|item| item["name"] == name).expect(name)
}

#[test]
fn the_kinds_sum_to_the_file_and_the_largest_come_first() {
    let sandbox = till();
    let stats = json(&sandbox, "till.oat --stats --top 2");
    assert_eq!(stats["file_bytes"], sandbox.read("till.oat").len());
    assert_eq!(stats["file_bytes"].as_u64().unwrap() * 8, bits(&stats["kinds"]));
    let sites = named(&named(&stats["kinds"], "MethodTables")["children"], "Sites");
    let [column, table] = [named(&sites["children"], "native_pc"), sites];
    let share = 100.0 * column["bits"].as_f64().unwrap() / table["bits"].as_f64().unwrap();
    assert!((column["percent_of_parent"].as_f64().unwrap() - share).abs() < 1e-9);

    assert_eq!(names(&stats["largest_packages"]), ["(unnamed package)"]);
    assert_eq!(
        names(&stats["largest_methods"]),
        ["Till.share(LTill;[I)I", "Till.hostile()Ljava/lang/String;"]
    );
    let code = named(&named(&stats["kinds"], "Code")["children"], "Methods");
    assert_eq!(code["bits"], 8 * stats["code_bytes"].as_u64().unwrap());
    // As `javap -c` counts them.
    assert_eq!(stats["bytecode_bytes"], 5 + 5 + 5 + 9 + 3);
    let ratio = stats["code_bytes"].as_f64().unwrap() / 27.0;
    assert!(text(&sandbox, "till.oat --stats").contains(&format!("{ratio:.2} native bytes per")));
}

#[test]
fn two_identical_getters_count_once() {
    let sandbox = till();
    sandbox.run("compile Till.class --only *.cash -o one.oat", 0);
    sandbox.run("compile Till.class --only *.cash --only *.float_ -o two.oat", 0);
    let [one, two] = ["one", "two"].map(|name| json(&sandbox, &format!("{name}.oat --stats")));
    assert_eq!([&one["methods"], &two["methods"]], [1, 2]);
    for kind in ["Code", "MethodTables"] {
        let [one, two] = [&one, &two].map(|stats| named(&stats["kinds"], kind));
        assert_eq!(one["saved_bits"], 0);
        assert_eq!([&two["bits"], &two["saved_bits"]], [&one["bits"]; 2]);
    }
}

#[test]
fn a_diff_names_what_grew_and_what_went() {
    let sandbox = till();
    sandbox.run("compile Till.class --target x86_64 --only *.share --opt full -o full.oat", 0);
    let diff = json(&sandbox, "till.oat --diff full.oat");
    let counts = ["added", "removed", "resized"].map(|key| &diff["methods"][key]);
    assert_eq!(counts, [0, 4, 1]);
    assert!(named(&diff["methods"]["largest"], "Till.cash()I")["new_code_bytes"].is_null());
    for (side, key, name) in [("old", "old_bits", "till.oat"), ("new", "new_bits", "full.oat")] {
        let bits: u64 = items(&diff["kinds"]).iter().map(|kind| kind[key].as_u64().unwrap()).sum();
        assert_eq!(diff[side]["file_bytes"], bits / 8);
        assert_eq!(diff[side]["file_bytes"], sandbox.read(name).len());
    }
    assert!(text(&sandbox, "till.oat --stats --diff full.oat").contains("-100.0%  Till.cash()I"));
    let same = text(&sandbox, "till.oat --diff till.oat");
    assert!(same.contains("0 added, 0 removed, 0 resized") && !same.contains("Symbols"), "{same}");
}
