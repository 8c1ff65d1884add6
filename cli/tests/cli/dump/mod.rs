//! `oatmill dump`.

mod damage;
mod sizes;
mod views;

use std::fs;
use std::sync::LazyLock;

use oatmill_tests::{compile_sources, scratch};
use serde_json::Value;

use crate::sandbox::{Sandbox, own_file};

/// Each view but `--address` and `--diff`.
const VIEWS: [&str; 6] =
    ["", "--no-disassemble", "--header-only", "--list-classes", "--list-methods", "--stats"];

/// A class file, and DEX whose `share` has the same lines.
static TILL: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let folder = scratch();
    let made = compile_sources(&["dump/Till.java", "dump/Till.smali"].map(own_file), folder.path());
    let [classes, dex] = [0, 1].map(|source| made[source].clone().unwrap());
    [classes.join("Till.class"), dex].map(|path| fs::read(path).unwrap())
});

/// It has `Till.class`, and that compiled as `till.oat`.
fn till() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Till.class", &TILL[0]);
    sandbox.run("compile Till.class --target x86_64 -o till.oat", 0);
    sandbox
}

#[track_caller]
fn text(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.run(&format!("dump {arguments}"), 0).stdout
}

#[track_caller]
fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&text(sandbox, &format!("{arguments} --json"))).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn names(list: &Value) -> Vec<&str> {
    items(list).iter().map(|item| item["name"].as_str().unwrap()).collect()
}
