//! Real apps, called from Java that is compiled against their stubs.

use std::fs;

use oatmill_tests::apps;

use crate::sandbox::Sandbox;

/// Runs the class of this name, which must print what the file beside its source has. Then the app's
/// classes without a UI must load.
fn call(apk: &str, caller: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::copy(apps().join(apk), sandbox.path("app.apk")).unwrap();
    assert!(!sandbox.run("stubs app.apk -o stubs.jar", 0).stderr.contains("warning"));
    for name in [caller, "Census"] {
        sandbox.javac(&format!("android/{name}.java"), "stubs.jar");
    }
    let expected =
        fs::read_to_string(super::own_file(&format!("android/{caller}.expected"))).unwrap();
    let run = sandbox.launch(&format!("-Dandroid.data.dir=data -cp classes:app.apk {caller}"), 0);
    assert_eq!(run.stdout, expected);

    let census = sandbox.launch("-Dandroid.data.dir=data -cp classes:app.apk Census stubs.jar", 0);
    let [working, failing] = ["works ", "fails "].map(|start| census.lines(start));
    assert!(working.len() > 40 && working.len() >= 9 * failing.len(), "{failing:#?}");
    sandbox
}

#[test]
fn exoplayer_decodes_subtitles_and_extracts_samples() {
    call("tests/com.example.android.tvleanback.apk", "Player");
}

#[test]
fn a_music_client_reads_its_services_answers() {
    let sandbox = call("tests/com.teleca.jamendo_35.apk", "Albums");
    let missing = sandbox.run("compile app.apk -o a.oat --opt quick --list-missing", 0).stdout;
    let rows = Vec::from_iter(missing.lines().map(|line| Vec::from_iter(line.split(' '))));
    assert!(rows.is_sorted_by_key(|row| -row[1].parse::<i32>().unwrap()), "{missing}");
    let referrer = |name| rows.iter().find(|row| row[0] == name).map(|row| row[2]);
    assert!(referrer("android.view.View").unwrap().starts_with("com.teleca.jamendo."));
    assert_eq!([referrer("android.os.Handler"), referrer("org.json.JSONObject")], [None; 2]);
}

#[test]
fn a_bitcoin_node_unpacks_and_keeps_its_settings() {
    call("android/abcore/app-prod-debug.apk", "Node");
}
