//! Lambda classes: which sites get one, and that they behave as the JDK's own do.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use oatmill_classpath::dex::DexFile;
use oatmill_classpath::{Class, Constant, Constants, Lambda};

const FACTORY: &str = "java/lang/invoke/LambdaMetafactory";
const SUBSTITUTE: &str = "SubstituteFactoryOfLambdasForTests";

fn run(folder: &Path, program: &str, args: &[&str]) -> String {
    let output = Command::new(program).args(args).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("{program} must be installed: {error}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Writes a host's lambda classes, lists them in `keys`, and points the host at the substitute.
fn substitute(path: &Path, keys: &mut Vec<String>) {
    let mut bytes = fs::read(path).unwrap();
    let host = Class::parse(bytes.clone()).unwrap();
    let Constants::Jvm(pool) = host.constants() else { unreachable!() };
    for index in pool.call_site_indices() {
        let site = pool.call_site(index).unwrap();
        let arguments = &site.bootstrap.arguments;
        let [_, Constant::MethodHandle(handle), Constant::MethodType(dynamic), ..] = arguments[..]
        else {
            assert!(host.lambda(index.into()).is_none(), "a concatenation has a class");
            continue;
        };
        let target = handle.method().unwrap().name;
        let name = match host.lambda(index.into()) {
            Some(Lambda::Shared(instance)) => instance.class,
            Some(Lambda::Capturing(class)) => class.name(),
            // The one serializable reference to an inherited method.
            None if target == "equals" => continue,
            None => panic!("{site:?} is taken to be unusual"),
        };
        assert_eq!(name.to_string(), format!("{}$$Lambda${index}", host.name()));
        let class = &host.hidden_classes()[host.hidden_class_index(name).unwrap()];
        let Constants::Jvm(file) = class.constants() else { unreachable!() };
        fs::write(path.with_file_name(format!("{}.lambda", keys.len())), file.bytes()).unwrap();
        // HotSpot's reflection looks for a field's type by name, even if that is the hidden class.
        fs::write(path.with_file_name(format!("{name}.class")), file.bytes()).unwrap();
        let (host, count) = (host.name(), arguments.len());
        keys.push(format!("{host} {} {} {target} {dynamic} {count}", site.name, site.ty));
    }
    if let Some(at) = bytes.windows(FACTORY.len()).position(|text| text == FACTORY.as_bytes()) {
        bytes[at..at + FACTORY.len()].copy_from_slice(SUBSTITUTE.as_bytes());
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn lambda_classes_behave_as_the_jdks() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lambda");
    let source = |name: &str| sources.join(name).with_extension("java").display().to_string();
    // Before Java 15, javac reaches a private method through `invokespecial`.
    for release in ["11", "17"] {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        run(folder, "javac", &["--release", release, "-d", ".", &source("Sites")]);
        let expected = run(folder, "java", &["-cp", ".", "Sites"]);
        let hosts: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
        let mut keys = Vec::new();
        hosts.iter().for_each(|host| substitute(host, &mut keys));
        assert!(keys.len() > 50, "{keys:?}");
        fs::write(folder.join("sites"), keys.join("\n")).unwrap();
        run(folder, "javac", &["-d", ".", &source(SUBSTITUTE)]);
        // The JVM's verifier insists on a constructor, which these classes do without.
        let args = [
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-cp",
            ".",
            "Sites",
        ];
        assert_eq!(run(folder, "java", &args), expected);
    }
}

/// A site's type, its erased type, its implementation, its dynamic type, and whether it is usual.
const DEX_SITES: [(&str, &str, &str, &str, bool); 12] = [
    ("()LI;", "(I)J", "invoke-static@LT;->f(J)J", "(I)J", true),
    ("(LT;)LI;", "()V", "invoke-direct@LT;->own()V", "()V", true),
    ("()LI;", "()LT;", "invoke-constructor@LT;-><init>()V", "()LT;", true),
    ("(LT;)LI;", "()V", "invoke-direct@LSuper;->own()V", "()V", false),
    ("()LI;", "()I", "static-get@LT;->f:I", "()I", false),
    ("()I", "()V", "invoke-static@LT;->f()V", "()V", false),
    ("()LI;", "()V", "invoke-static@LT;->f(I)V", "()V", false),
    ("()LI;", "()I", "invoke-static@LT;->f()V", "()I", false),
    ("()LI;", "(J)V", "invoke-static@LT;->f(I)V", "(J)V", false),
    ("()LI;", "(I)V", "invoke-static@LT;->f(Ljava/lang/Long;)V", "(I)V", false),
    ("()LI;", "(I)V", "invoke-static@LT;->f(LT;)V", "(LT;)V", false),
    ("(I)LI;", "()V", "invoke-instance@LT;->f()V", "()V", false),
];

#[test]
fn a_dex_class_has_the_usual_sites_of_its_own_code() {
    let bootstrap = format!(
        "L{FACTORY};->metafactory(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;\
         {0}{0}Ljava/lang/invoke/MethodHandle;{0})Ljava/lang/invoke/CallSite;",
        "Ljava/lang/invoke/MethodType;"
    );
    let mut host = ".class LT;\n.super LSuper;\n.method private own()V\n.locals 1\n".to_string();
    for (index, (ty, erased, handle, dynamic, _)) in DEX_SITES.into_iter().enumerate() {
        let site = format!("site{index}(\"m{index}\", {ty}, {erased}, {handle}, {dynamic})");
        writeln!(host, "invoke-custom {{}}, {site}@{bootstrap}").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("T.smali"), host + "return-void\n.end method\n").unwrap();
    fs::write(folder.join("U.smali"), ".class LU;\n.super LT;\n").unwrap();
    run(folder, "smali", &["assemble", "--api", "28", "T.smali", "U.smali"]);
    let file = &DexFile::parse(fs::read(folder.join("out.dex")).unwrap()).unwrap()[0];
    let (host, other) = (file.class(0).unwrap(), file.class(1).unwrap());
    assert_eq!(file.call_site_count() as usize, DEX_SITES.len());
    for index in 0..file.call_site_count() {
        let row: usize = file.call_site(index).unwrap().name.to_string()[1..].parse().unwrap();
        assert_eq!(host.lambda(index).is_some(), DEX_SITES[row].4, "{:?}", DEX_SITES[row]);
    }
    assert!(other.hidden_classes().is_empty());
}
