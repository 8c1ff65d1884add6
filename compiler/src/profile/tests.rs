use oatmill_model::{ClassName, MethodRef, MethodType};

use super::*;

fn method(text: &str) -> MethodRef<'_> {
    let (class, member) = text.split_once('.').unwrap();
    let (name, ty) = member.split_at(member.find('(').unwrap());
    let ty = MethodType::parse(Mutf8::plain(ty)).unwrap();
    MethodRef { class: ClassName::plain(class), name: Mutf8::plain(name), ty }
}

fn flags(rules: &str, name: &str) -> Flags {
    Profile::parse(rules.as_bytes()).unwrap().table().flags(method(name))
}

fn rewritten(rules: &str) -> String {
    String::from_utf8(Profile::parse(rules.as_bytes()).unwrap().table().text()).unwrap()
}

#[test]
fn wildcards_match_as_in_a_baseline_profile() {
    let matches = |rule| flags(rule, "a/b/Café$1.get(ILa/B;)[J") == Flags::HOT;
    for rule in [
        "HLa/**->**(**)**",
        "H**->**(**)**",
        "HLa/*/*;->*(I**)[?",
        "HLa/b/Caf?$1;->g*t*(*/*;)*",
        "HL**/**é**;->get(ILa/B;)[J",
        "HLa/b/Café$1;->*",
        "La/***;->*",
        "{app}La/b/Café$1;->get(ILa/B;)[J",
    ] {
        assert!(matches(rule), "{rule}");
    }
    for rule in [
        "HLa/*;->**(**)**",
        "HLa?b/**->**(**)**",
        "HLa/**->**(*)**",
        "HLa/**->**()**",
        "HLa/**->ge(**)**",
        "HLa/**->get?(**)**",
        "HL**get**->**(**)**",
        "SLa/**->**(**)**",
        "La/**",
    ] {
        assert!(!matches(rule), "{rule}");
    }
}

#[test]
fn the_flags_of_all_matching_rules_add_up() {
    let rules = "PLa/B;->f()V\nSLa/*;->f()V\nHL**->?()V\nHLa/B;->g()V";
    assert_eq!(flags(rules, "a/B.f()V"), Flags::all());
    for rule in ["La/B;", "La/*;", "PLa/B;->*"] {
        assert!(flags(rule, "a/B.<clinit>()V").contains(Flags::STARTUP), "{rule}");
        assert!(!flags(rule, "a/B.<init>()V").contains(Flags::STARTUP), "{rule}");
    }
}

#[test]
fn each_of_many_wildcard_rules_finds_its_method() {
    const COUNT: usize = 20_000;
    let rules: String = (0..COUNT).map(|it| format!("HL**/C{};->**(**)**\n", 2 * it)).collect();
    let profile = Profile::parse(rules.as_bytes()).unwrap();
    let table = profile.table();
    for number in 0..2 * COUNT {
        assert_eq!(table.is_hot(method(&format!("a/b/C{number}.f(I)V"))), number % 2 == 0);
    }
}

#[test]
fn a_rule_that_would_backtrack_for_ever_is_answered() {
    let rule = format!("HL{}b;->f()V", "**a".repeat(25));
    assert_eq!(flags(&rule, &format!("{}.f()V", "a".repeat(2000))), Flags::empty());
    assert_eq!(flags(&rule, &format!("{}b.f()V", "a".repeat(2000))), Flags::HOT);
}

#[test]
fn too_many_wildcard_rules_are_refused() {
    let rules = format!("HL{}*;->*\n", "a".repeat(1 << 20)).repeat(5);
    let error = Profile::parse(rules.as_bytes()).unwrap_err();
    assert_eq!(error.to_string(), "line 4: the rules with wildcards pass 4 MiB");
}

#[test]
fn receivers_add_up_until_they_are_too_many() {
    let rules = "HLT;->f()V+]LA;LP;,LQ;]LB;LP;]LC;LP;]LD;LP;,LQ;,LR;\n\
                 SLT;->f()V+]LA;LR;,LP;,[I]LB;megamorphic_types]LC;missing_types]LD;LS;,LU;\nLT;";
    let merged = "LT;\nHSLT;->f()V+]LA;LP;,LQ;,LR;,[I]LB;megamorphic_types]LC;missing_types\
                  ]LD;megamorphic_types\n";
    assert_eq!(rewritten(rules), merged);
    assert_eq!(rewritten(merged), merged);
}

#[test]
fn a_name_that_would_be_misread_is_not_written() {
    let mut table = Table::default();
    for name in ["T.a+b()V", "T*.f()V", "T.f(La\nb;)V", "T.a->b()V", "T.kept as-is()V"] {
        table.add_method(method(name), Flags::HOT);
    }
    let receivers = Cache::Seen(vec![ClassName::plain("a,b")]);
    table.add_receivers(method("T.kept as-is()V"), Some(ClassName::plain("A")), receivers);
    assert_eq!(table.text(), b"HLT;->kept as-is()V+]LA;missing_types\n");
}

#[test]
fn both_encodings_of_a_name_are_one() {
    let modified: Vec<_> = Mutf8::encode("HL😀;->f()V".encode_utf16()).collect();
    let [own, edited] = [&modified, "HL😀;->f()V".as_bytes()].map(|it| Profile::parse(it).unwrap());
    assert_eq!(own.hash, edited.hash);
}

#[test]
fn a_bad_line_is_named_with_its_fault() {
    for (line, fault) in [
        (&b"XLa/B;->f()V"[..], "expected a class"),
        (b"a.B.f()V", "expected a class"),
        (b"HSP", "expected a class"),
        (b"La/B", "expected a class"),
        (b"L[a/B;", "expected a class"),
        (b"HLa/B;", "no flags"),
        (b"HLa/B;->", "expected a method"),
        (b"HLa/B;->()V", "expected a method"),
        (b"HLa/*;->f(I", "expected `)`"),
        (b"HLa/B;->f(int)V", "expected a type"),
        (b"HLa/B;->f()V # why", "expected a type"),
        (b"HLa/B;->f()V+a.C", "expected receivers"),
        (b"HLa/B;->f()V+]megamorphic_types", "a class after `]`"),
        (b"HLa/*;->f()V+La/C;", "takes no receivers"),
        (b"{app", "never closed"),
        (b"La/\xff;", "UTF-8"),
    ] {
        let error = Profile::parse(&[b"# first\r\n\n", line].concat()).unwrap_err().to_string();
        assert!(error.starts_with("line 3: ") && error.contains(fault), "{error}");
    }
}
