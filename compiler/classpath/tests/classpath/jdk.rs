//! The installed JDK's image.

use std::process::Command;

use oatmill_classpath::link::Selection;
use oatmill_classpath::{ClassPath, Jdk, Role, Source};

use crate::support::{Sandbox, jdk};

fn open(jdk: Jdk, class_path: &str) -> ClassPath {
    ClassPath::open(Some(jdk), &Source::split(class_path), &[]).unwrap()
}

#[test]
fn a_module_has_the_classes_that_jimage_lists() {
    let path = open(jdk(), "jrt:java.sql:jrt:java.sql");
    let image = &path.elements()[0];
    assert_eq!((image.role, path.elements().len()), (Role::Jdk, 2));
    let mut jimage = Command::new(path.jdk().unwrap().home().join("bin/jimage"));
    jimage.args(["list", "--include", r"regex:/java\.sql/.*/.*\.class"]).arg(&image.path);
    let listing = Sandbox::new().run(&mut jimage);
    let mut expected: Vec<_> =
        listing.lines().filter_map(|it| it.trim().strip_suffix(".class")).collect();
    expected.sort_unstable();
    let names: Vec<_> = path.inputs().map(|it| it.load().unwrap().name().to_string()).collect();
    assert!(names.len() > 50);
    assert_eq!(names, expected);
}

#[test]
fn all_of_java_base_links_and_no_concrete_class_lacks_a_method() {
    let path = open(jdk(), "jrt:java.base");
    for input in path.inputs() {
        let class = path.link(input.name()).unwrap();
        if !class.class().flags().contains(oatmill_classpath::AccessFlags::ABSTRACT) {
            assert!(
                class.vtable().iter().all(|it| matches!(it, Selection::Method(_))),
                "{class:?}"
            );
        }
    }
    assert!(path.inputs().len() > 5000 && path.missing_classes().is_empty());
}

#[test]
fn a_compressed_image_holds_the_same_classes() {
    let (sandbox, original) = (Sandbox::new(), jdk());
    let mut jlink = Command::new(original.home().join("bin/jlink"));
    sandbox.run(jlink.args(["--add-modules", "java.base", "--compress", "2", "--output", "small"]));
    let small = open(Jdk::find(Some(&sandbox.path("small"))).unwrap().unwrap(), "jrt:all");
    let original = open(original, "jrt:java.base");
    let methods = |path: &ClassPath| {
        let string = path.find(oatmill_model::ClassName::STRING).unwrap().load().unwrap();
        string.methods().map(|method| method.reference().to_string()).collect::<Vec<_>>()
    };
    assert!(small.inputs().all(|input| input.load().is_ok()));
    assert_eq!(methods(&small), methods(&original));
    assert_ne!(small.elements()[0].hash(), original.elements()[0].hash());
}

#[test]
fn what_is_not_there_is_named() {
    let sandbox = Sandbox::new();
    let error =
        |jdk, path| ClassPath::open(jdk, &Source::split(path), &[]).unwrap_err().to_string();
    assert!(error(None, "jrt:java.base").starts_with("jrt:java.base: there is no JDK"));
    assert!(error(Some(jdk()), "jrt:absent").ends_with("has no such module"));
    let error = || sandbox.relative(Jdk::find(Some(&sandbox.path("jdk"))).unwrap_err());
    sandbox.write("jdk/release", "");
    assert_eq!(error(), "jdk: this is not a JDK of Java 9 or later: it has no lib/modules");
    sandbox.write("jdk/lib/modules", "text");
    assert_eq!(error(), "jdk/lib/modules: this is not a JDK image for this machine");
}
