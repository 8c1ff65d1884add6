//! The attributes that DEX annotations stand for, against those that `javac` writes.

use oatmill_classpath::classfile::Attributes;
use oatmill_classpath::dex::DexFile;
use oatmill_classpath::{Class, FormatError};

use crate::support::Sandbox;

const JAVA: &str = "class Outer { record Pair(@marks.Kept java.util.List<String> items) {} }";
const KEPT: &str = "package marks; import java.lang.annotation.*;
    @Retention(RetentionPolicy.RUNTIME) public @interface Kept {}";

/// What d8 makes of the record's metadata, which dx is too old for.
const SMALI: &str = r#"
.class final LOuter$Pair;
.super Ljava/lang/Record;
.annotation system Ldalvik/annotation/EnclosingClass;
    value = LOuter;
.end annotation
.annotation system Ldalvik/annotation/InnerClass;
    accessFlags = 0x18
    name = "Pair"
.end annotation
.annotation system Ldalvik/annotation/Record;
    componentNames = {"items"}
    componentTypes = {Ljava/util/List;}
    componentSignatures = {
        .subannotation Ldalvik/annotation/Signature;
            value = {"Ljava/util/List<", "Ljava/lang/String;", ">;"}
        .end subannotation
    }
    componentAnnotationVisibilities = {{0x0t, 0x1t}}
    componentAnnotations = {{
        .subannotation LInvisible;
        .end subannotation,
        .subannotation Lmarks/Kept;
        .end subannotation
    }}
.end annotation
.method constructor <init>(Ljava/util/List;)V
    .registers 2
    .annotation system Ldalvik/annotation/MethodParameters;
        accessFlags = {0x0}
        names = {"items"}
    .end annotation
    .line 1
    return-void
.end method
"#;

fn describe(class: &Class) -> Result<String, FormatError> {
    let attributes = class.metadata()?;
    let own_row = attributes.inner_classes()?.into_iter().find(|row| row.class == class.name());
    let mut text = format!("{own_row:?} {:?}", attributes.enclosure()?);
    for part in attributes.record_components()?.into_iter().flatten() {
        let marks = ["Lmarks/Kept;", "LInvisible;"].map(|it| part.attributes.has_annotation(it));
        text += &format!(" {} {} {:?} {marks:?}", part.name, part.ty, part.attributes.signature()?);
    }
    for method in class.methods().filter(|method| method.name() == "<init>") {
        let line = method.code()?.and_then(|code| code.line(0));
        text += &format!(" {:?} {line:?}", method.metadata().and_then(Attributes::parameters)?);
    }
    Ok(text)
}

fn first_class(dex: Vec<u8>) -> Result<Class, FormatError> {
    DexFile::parse(dex)?[0].class(0)
}

#[test]
fn a_record_reads_alike_in_both_formats() {
    let sandbox = Sandbox::new();
    sandbox.javac(&[("Outer", JAVA), ("Kept", KEPT)]);
    let compiled = Class::parse(sandbox.read("classes/Outer$Pair.class")).unwrap();
    let assembled = first_class(sandbox.smali("pair.dex", &[SMALI])).unwrap();
    let expected = describe(&compiled).unwrap();
    assert!(expected.contains("[true, false]"), "{expected}");
    assert_eq!(describe(&assembled), Ok(expected));
}

#[test]
fn damaged_annotations_give_errors() {
    let original = Sandbox::new().smali("pair.dex", &[SMALI]);
    let mut errors = 0;
    for (position, byte) in (0..original.len()).flat_map(|at| [0, 0x1c, 0xff].map(|it| (at, it))) {
        let mut damaged = original.clone();
        damaged[position] = byte;
        errors += usize::from(first_class(damaged).is_ok_and(|class| describe(&class).is_err()));
    }
    assert!(errors > 0);
}
