//! Assembles a class `T` with one method, and a field `x`, for code that `javac` would not write.
//!
//! Words are separated by white space, and `;` starts no comment, since descriptors hold it:
//!
//! | Word | Meaning |
//! |---|---|
//! | `iadd` | an opcode; a switch is followed by its padding |
//! | `7`, `#7`, `##7` | one, two or four bytes |
//! | `name:`, `@name`, `@@name` | a label, and the distance to it in two or four bytes |
//! | `class=C`, `long=7`, `field=C.n:T`, `method=C.n:T`, `imethod=C.n:T` | a constant's index |
//! | `.catch FROM TO HANDLER CLASS` | a row of the exception table; the class may be `any` |
//! | `.stack N`, `.locals N`, `.version N`, `.type T` | in place of 16, 16, 49 and `(I)I` |
//! | `.name N`, `.flags N`, `.super C`, `.field T` | in place of `f`, 9 (public static), `java/lang/Object` and `I` |
//! | `.frame LOCALS STACK` | a stack map for the next instruction |
//!
//! A stack map's lists are `-` or types between commas: a class, `top`, `I`, `F`, `D`, `J`, `null`,
//! the unconstructed `this`, or `@name` for what is allocated at a label.

use std::collections::HashMap;

const OPCODES: &str = "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4
    iconst_5 lconst_0 lconst_1 fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w
    ldc2_w iload lload fload dload aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2
    lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2
    aload_3 iaload laload faload daload aaload baload caload saload istore lstore fstore dstore
    astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0 fstore_1
    fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3
    iastore lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2
    dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv
    ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor
    ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg
    dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge if_icmpgt
    if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn
    dreturn areturn return getstatic putstatic getfield putfield invokevirtual invokespecial
    invokestatic invokeinterface invokedynamic new newarray anewarray arraylength athrow checkcast
    instanceof monitorenter monitorexit wide multianewarray ifnull ifnonnull goto_w jsr_w";

/// A class file, and where in it the method's limits, code and handlers are.
#[derive(Clone)]
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) code: std::ops::Range<usize>,
}

#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    count: u16,
}

impl Pool {
    fn add(&mut self, tag: u8, body: &[&[u8]]) -> [u8; 2] {
        self.bytes.push(tag);
        self.bytes.extend(body.concat());
        self.count += 1;
        self.count.to_be_bytes()
    }

    fn text(&mut self, text: &str) -> [u8; 2] {
        self.add(1, &[&be16(text.len()), text.as_bytes()])
    }

    fn constant(&mut self, sort: &str, text: &str) -> [u8; 2] {
        if sort == "class" {
            let name = self.text(text);
            return self.add(7, &[&name]);
        }
        if sort == "long" {
            let index = self.add(5, &[&text.parse::<i64>().unwrap().to_be_bytes()]);
            self.count += 1;
            return index;
        }
        let tag = ["field", "method", "imethod"].iter().position(|&known| known == sort).unwrap();
        let (class, member) = text.split_once('.').unwrap();
        let (name, ty) = member.split_once(':').unwrap();
        let (class, name, ty) = (self.constant("class", class), self.text(name), self.text(ty));
        let member = self.add(12, &[&name, &ty]);
        self.add(9 + tag as u8, &[&class, &member])
    }
}

pub(crate) fn assemble(source: &str) -> Assembled {
    let opcodes: HashMap<_, u8> = OPCODES.split_whitespace().zip(0..).collect();
    let mut settings = HashMap::from([
        (".stack", "16"),
        (".locals", "16"),
        (".version", "49"),
        (".type", "(I)I"),
        (".name", "f"),
        (".flags", "9"),
        (".field", "I"),
        (".super", "java/lang/Object"),
    ]);
    let (mut pool, mut code, mut labels) = (Pool::default(), Vec::new(), HashMap::new());
    let (mut jumps, mut rows, mut frames, mut start) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut words = source.split_whitespace();
    while let Some(word) = words.next() {
        let operand = word.trim_start_matches(['#', '@']);
        let width = 1 << (word.len() - operand.len());
        if let Some(&opcode) = opcodes.get(word) {
            start = code.len();
            code.push(opcode);
            if word.ends_with("switch") {
                code.resize(code.len().next_multiple_of(4), 0);
            }
        } else if let Some(setting) = settings.get_mut(word) {
            *setting = words.next().unwrap();
        } else if word == ".catch" {
            rows.push([(); 4].map(|()| words.next().unwrap()));
        } else if word == ".frame" {
            frames.push((code.len(), [(); 2].map(|()| words.next().unwrap())));
        } else if let Some((sort, text)) = word.split_once('=') {
            code.extend(pool.constant(sort, text));
        } else if let Some(label) = word.strip_suffix(':') {
            labels.insert(label, code.len());
        } else if word.starts_with('@') {
            jumps.push((operand, start, code.len(), width));
            code.resize(code.len() + width, 0);
        } else {
            code.extend(&operand.parse::<i32>().expect(word).to_be_bytes()[4 - width..]);
        }
    }
    for (label, from, at, width) in jumps {
        let distance = labels[label] as i32 - from as i32;
        code[at..at + width].copy_from_slice(&distance.to_be_bytes()[4 - width..]);
    }

    let number = |setting: &str| be16(settings[setting].parse().unwrap());
    let mut body = [number(".stack"), number(".locals"), [0, 0], be16(code.len())].concat();
    body.extend(code);
    body.extend(be16(rows.len()));
    for [from, to, handler, class] in rows {
        body.extend([from, to, handler].map(|label| be16(labels[label])).concat());
        body.extend(if class == "any" { [0, 0] } else { pool.constant("class", class) });
    }
    let attributes = stack_map_table(&mut pool, &frames, &labels);
    let [this, parent] = ["T", settings[".super"]].map(|name| pool.constant("class", name));
    let [name, ty, attribute, field, held] =
        [settings[".name"], settings[".type"], "Code", "x", settings[".field"]]
            .map(|text| pool.text(text));
    let (none, one, public) = ([0, 0], [0, 1], [0, 1]);
    let mut bytes = vec![0xca, 0xfe, 0xba, 0xbe];
    bytes.extend([none, number(".version"), (pool.count + 1).to_be_bytes()].concat());
    bytes.extend(pool.bytes);
    bytes.extend([public, this, parent, none, one, public, field, held, none].concat());
    bytes.extend([one, number(".flags"), name, ty, one, attribute].concat());
    bytes.extend(((body.len() + attributes.len()) as u32).to_be_bytes());
    let code = bytes.len()..bytes.len() + body.len();
    bytes.extend([body, attributes, none.into()].concat());
    Assembled { bytes, code }
}

/// The list of a method's attributes, in which every frame is a full one.
fn stack_map_table(
    pool: &mut Pool,
    frames: &[(usize, [&str; 2])],
    labels: &HashMap<&str, usize>,
) -> Vec<u8> {
    const TAGS: [&str; 7] = ["top", "I", "F", "D", "J", "null", "this"];
    let (mut table, mut least_offset) = (be16(frames.len()).to_vec(), 0);
    for &(offset, lists) in frames {
        table.push(255);
        table.extend(be16(offset - least_offset));
        least_offset = offset + 1;
        for types in lists.map(|list| list.split(',').filter(|&ty| ty != "-")) {
            table.extend(be16(types.clone().count()));
            for ty in types {
                table.extend(
                    match (TAGS.iter().position(|&tag| tag == ty), ty.strip_prefix('@')) {
                        (Some(tag), _) => vec![tag as u8],
                        (_, Some(label)) => [&[8][..], &be16(labels[label])].concat(),
                        _ => [&[7][..], &pool.constant("class", ty)].concat(),
                    },
                );
            }
        }
    }
    [&be16(1)[..], &pool.text("StackMapTable"), &[0, 0], &be16(table.len()), &table].concat()
}

fn be16(number: usize) -> [u8; 2] {
    u16::try_from(number).unwrap().to_be_bytes()
}
