//! ART's binary profiles, each beside the text that says the same.

use oatmill_classpath::dex::DexFile;
use oatmill_tests::BinaryProfile;

use crate::sandbox::{Sandbox, method_names};

const TEXT: &str = "LCalls;\nSLCalls;->setUp()V\nHLCalls$Circle;->area()I\n\
                    HLCalls;->total(LCalls$Shape;)I+]LCalls$Shape;LCalls$Circle;\n";

fn profile_of(dex: &[u8]) -> BinaryProfile {
    let file = DexFile::parse(dex.to_vec()).unwrap().remove(0);
    let word = |at: usize| u32::from_le_bytes(dex[at..at + 4].try_into().unwrap());
    let ty = |name: &str| (0..).find(|&it| file.class_name(it.into()).is_ok_and(|it| it.0 == name));
    let method = |class: &str, name: &str| {
        (0..).find(|&it: &u16| {
            file.method(it.into()).is_ok_and(|it| it.class.0 == class && it.name == name)
        })
    };
    let [calls, circle] = ["Calls", "Calls$Circle"].map(|name| ty(name).unwrap());
    BinaryProfile {
        checksum: word(8),
        type_count: word(0x40),
        method_count: word(0x58),
        classes: vec![calls],
        startup: vec![method("Calls", "setUp").unwrap()],
        hot: vec![
            (method("Calls$Circle", "area").unwrap(), vec![]),
            (method("Calls", "total").unwrap(), vec![(0, vec![circle])]),
        ],
    }
}

#[test]
fn each_form_shapes_the_code_as_its_text_does() {
    let sandbox = Sandbox::new();
    sandbox.dex("android/Calls.java");
    let dex = sandbox.read("classes.dex");
    let profile = profile_of(&dex);
    sandbox.write("text", TEXT);
    sandbox.write("old.prof", profile.version_010());
    sandbox.zip("new.dm", &[("primary.prof", &profile.version_015())]);
    let compile = |arguments: &str| {
        let run = sandbox.run(&format!("compile -o a.oat --remarks=Inline {arguments}"), 0);
        let file = sandbox.oat("a.oat");
        (run, file.segments().next().unwrap().bytes.to_vec(), method_names(&file))
    };
    let (expected, code, _) = compile("classes.dex --profile text");
    assert!(expected.stdout.contains("behind a guard"), "{}", expected.stdout);
    for file in ["old.prof", "new.dm"] {
        let (run, own_code, _) = compile(&format!("classes.dex --profile {file}"));
        assert!((&run.stdout, &own_code) == (&expected.stdout, &code), "{file}");
    }

    // An app's own is used unasked, and that beside it comes first.
    let baseline = |bytes| [("classes.dex", &*dex), ("assets/dexopt/baseline.prof", bytes)];
    let (hot, old) = ("app.apk --compiler-filter speed-profile", profile.version_010());
    sandbox.zip("app.apk", &baseline(&old));
    assert_eq!(compile(hot).2.len(), 2);
    let fewer = BinaryProfile { hot: profile.hot[1..].into(), ..profile.clone() };
    sandbox.zip("app.dm", &[("primary.prof", &fewer.version_015())]);
    assert_eq!(compile(hot).2.len(), 1);

    sandbox.zip("cut.apk", &baseline(&old[..30]));
    compile("cut.apk").0.says("cut.apk: its profile is not used");
    sandbox.write("stale.prof", BinaryProfile { checksum: 1, ..profile }.version_010());
    compile("classes.dex --profile stale.prof").0.says("is for other DEX files");
}
