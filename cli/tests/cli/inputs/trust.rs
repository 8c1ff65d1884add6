//! The cache is one user's own.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use super::under;
use crate::sandbox::{Run, Sandbox};

const NOBODY: u32 = 65534;

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

#[test]
fn a_new_cache_is_private_whatever_the_mask() {
    let sandbox = Sandbox::new();
    let unmasked = ["sh", "-c", r#"umask 0; exec "$@""#, "sh"];
    Run::of(&mut under(&unmasked, &sandbox.command("compile app")), 0);
    assert_eq!([mode(sandbox.path("cache")), mode(sandbox.entries())], [0o700; 2]);
}

#[test]
fn what_others_could_have_written_is_dropped() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app", 0);
    sandbox.run("compile lib", 0);
    let [app, lib] = ["app", "lib"].map(|name| sandbox.entry(name).unwrap());
    let (index, link) = (lib.with_extension("index"), lib.with_extension("reuse"));
    fs::write(&index, "").unwrap();
    symlink(&lib, &link).unwrap();
    set_mode(&app, 0o666);
    set_mode(sandbox.entries(), 0o777);
    sandbox.run("compile lib --opt quick", 0);
    assert_eq!([&app, &index, &link, &lib].map(|it| it.exists()), [false, false, false, true]);
    assert_eq!(mode(sandbox.entries()), 0o700);
}

#[test]
fn a_cache_in_which_others_can_swap_folders_is_not_used() {
    let sandbox = Sandbox::with_echo();
    sandbox.run("compile echo", 0);
    set_mode(sandbox.path("cache"), 0o777);
    sandbox.run("compile echo", 1).says("other users can write to");
    let run = sandbox.run("run -cp echo Echo a", 0);
    assert_eq!(run.says("everything is interpreted").says("other users can write").stdout, "[a]\n");
    set_mode(sandbox.path("cache"), 0o1777);
    sandbox.run("compile echo", 0);
}

#[test]
fn the_folder_of_another_user_is_not_used() {
    let sandbox = Sandbox::new();
    sandbox.run("compile app", 0);
    // Only the superuser can give a folder away, and for anyone else `/usr` is another's.
    if chown(sandbox.entries(), Some(NOBODY), None).is_err() {
        fs::remove_dir_all(sandbox.entries()).unwrap();
        symlink("/usr", sandbox.entries()).unwrap();
    }
    sandbox.run("compile app", 1).says("cannot use the cache").says("belongs to another user");
}
