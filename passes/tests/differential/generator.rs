//! Random functions over registers, as text IR. Jumps go anywhere, so many loops are irreducible.

use std::collections::BTreeMap;

/// SplitMix64.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// What `$x` stands for in a template. It is chosen once per use of the template; `$x` and `$X`
/// are chosen apart.
const CHOICES: &[(char, &str)] = &[
    ('i', "v1 v2 v8 v9"),
    ('j', "v3 v10"),
    ('d', "v4 v11"),
    ('f', "v12"),
    ('o', "v0 v5 v13"),
    ('a', "v6 v14"),
    ('r', "v7 v15"),
    ('k', "0 0 1 1 2 3 -1 32 200 255 -2147483648"),
    ('n', "0 1 2 3"),
    ('l', "0 1 -1 64 4294967297 -9223372036854775808"),
    ('e', "0.0 -0.0 1.5 -3.0 1e300 NaN inf"),
    ('b', "add sub mul and or xor"),
    ('s', "shl shr ushr"),
    ('q', "div rem"),
    ('p', "add sub mul div rem"),
    ('c', "eq ne lt le gt ge"),
    ('z', "eq ne"),
    ('w', "boolean byte char short"),
    ('t', "A B Unbound"),
    ('g', "A.x:I A.x:I A.y:I A.small:B A.volatile:I Unbound.x:I"),
    ('h', "A B T"),
    ('x', "v16 v16 v17"),
    ('u', "1 1 1 1 2 0 -1"),
    ('y', "lt lt lt lt le ne gt"),
    ('v', "v18 v18 v19"),
    ('m', "compare compare\tnan_greater"),
];

const HEADER: &str = "function T.f(IIJDLA;[B[LA;)I hot {
b0(v0:ref, v1:int, v2:int, v3:long, v4:double, v5:ref, v6:ref, v7:ref):";

const PROLOGUE: &[&[&str]] = &[
    &["v8:int = const $k"],
    &["v9:int = const $n", "v9:int = move v1"],
    &["v10:long = const $l"],
    &["v11:double = const $e"],
    &["v12:float = convert v4"],
    &["v13:ref = const null", "v13:ref = new $t", "v13:ref = move v0"],
    &["v14:ref = move v6", "v20:int = const 3 | v14:ref = new_array [B v20"],
    &["v15:ref = move v7", "v20:int = const 3 | v15:ref = new_array [L$t; v20"],
    &["v16:int = const 0 | v17:int = const 1"],
    &["v18:ref = new A | v19:ref = new B", "v18:ref = new A | v19:ref = move v18"],
    &[
        "v25:ref = call static java.lang.Integer.valueOf(I)Ljava/lang/Integer; v1 | v26:ref = move v25",
    ],
    &["v20:int = const 3 | v24:ref = new_array [B v20"],
];

/// A `!` marks an instruction that can throw, and `#array index` stands for the checks of an
/// element. `v20` to `v23` are scratch. `$x` counts loops, and `$v` and `v24` to `v26` seldom escape.
const STATEMENTS: &[&str] = &[
    "$i:int = const $k",
    "$i:int = const $n",
    "$i:int = move $I",
    "$i:int = $b $i, $I",
    "v20:int = const $k | $i:int = $b $I, v20",
    "v20:int = const $k | $i:int = $b v20, $I",
    "$i:int = $s $i, $I",
    "$i:int = neg $I",
    "$i:int = narrow $w $I",
    "!zero_check $I | $i:int = $q $i, $I",
    "$j:long = const $l",
    "$j:long = $b $j, $J",
    "$j:long = $s $J, $i",
    "!zero_check $J | $j:long = $q $j, $J",
    "$j:long = convert $i | $I:int = convert $J",
    "$d:double = const $e",
    "$d:double = $p $d, $D",
    "$f:float = convert $j | $f:float = $p $f, $f | $d:double = convert $f",
    "$d:double = neg $D | $i:int = convert $d | $j:long = convert $D",
    "$i:int = $m $d, $D",
    "$i:int = select $c $i, $I, v8, v9",
    "$o:ref = const null",
    "$o:ref = move $O",
    "$a:ref = move $A",
    "!$o:ref = new $t",
    "!null_check $o",
    "!cast_check $t $o",
    "!$i:int = instance_of $t $o",
    "!field_check get $g | !null_check $o | $i:int = get $g $o",
    "!field_check get $g | !null_check $o | $i:int = get $g $o",
    "!field_check put $g | !null_check $o | put $g $o, $i",
    "v20:int = narrow $w $i | !field_check put $g | !null_check $o | put $g $o, v20",
    "!field_check get A.next:LA; | !null_check $O | $o:ref = get A.next:LA; $O",
    "!field_check put A.next:LA; | !null_check $o | put A.next:LA; $o, $O",
    "!field_check get_static $h.x:I | $i:int = get_static $h.x:I",
    "!field_check put_static $h.x:I | put_static $h.x:I $i",
    "!$i:int = call static $h.next(I)I $I",
    "!method_check virtual $t.next()I $o | !null_check $o | !$i:int = call virtual $t.next()I $o",
    "v20:int = const 4 | v21:int = rem $i, v20 | !$a:ref = new_array [B v21",
    "!null_check $a | $i:int = array_length $a",
    "v21:int = const $n | #$a v21 | $i:int = array_load byte $a, v21",
    "#$a $I | $i:int = array_load byte $a, $I",
    "v21:int = const $n | #$a v21 | array_store byte $a, v21, $i",
    "v21:int = const $n | #$r v21 | $o:ref = array_load ref $r, v21",
    "v21:int = const $n | #$r v21 | !store_check $r, $o | array_store ref $r, v21, $o",
];

/// What loops do.
const ITERATIONS: &[&str] = &[
    "#$a $x | v21:int = array_load byte $a, $x | $i:int = add $i, v21",
    "#$a $x | array_store byte $a, $x, $i",
    "v20:int = const $u | v21:int = add $x, v20 | #$a v21 | $i:int = array_load byte $a, v21",
    "v21:int = sub $X, $x | #$a v21 | array_store byte $a, v21, $x",
    "#$r $x | $o:ref = array_load ref $r, $x",
    "!null_check $o | v22:ref = get A.bytes:[B $o | #v22 $x | $i:int = array_load byte v22, $x",
    "!null_check $o | put A.bytes:[B $o, $a",
    "!null_check $o | v21:int = get A.x:I $o | v21:int = add v21, $x | put A.x:I $o, v21",
    "!null_check $a | v20:int = array_length $a | !zero_check v20 | v21:int = rem $x, v20 | #$a v21",
    "!null_check $a | v20:int = array_length $a | v21:int = const $u | v21:int = sub v20, v21 \
     | v21:int = $b v21, $i | #$a v21",
    "v20:int = const $k | v21:int = $s $x, v20 | #$a v21",
    "v21:int = select $c $i, $x, $i, $x | #$a v21",
    "!cast_check B $o | !null_check $o | $i:int = get B.own:I $o",
    "branch $c $x, $i then @0 else @1 | @1: | throw $o | @0:",
];

/// What befalls objects that may not escape.
const LOCALS: &[&str] = &[
    "!$v:ref = new $t | put A.x:I $v, $i | publish_fence",
    "v21:int = get A.x:I $v | v21:int = add v21, $i | !$V:ref = new A | put A.x:I $V, v21",
    "!$v:ref = new A | put A.next:LA; $v, $o",
    "v21:int = get java.lang.Integer.value:I v25 | $i:int = add $i, v21 \
     | !v25:ref = call static java.lang.Integer.valueOf(I)Ljava/lang/Integer; $I",
    "branch $z v25, v26 then @0 else @1 | @0: | $i:int = neg $I | goto @1 | @1:",
    "$v:ref = move $V",
    "!$o:ref = new A | ... | !null_check $o | put A.next:LA; $o, $O",
    "v20:int = const 2 | !$r:ref = new_array [LA; v20 | ... | v21:int = const 1 | #$r v21 \
     | !store_check $r, $o | array_store ref $r, v21, $o",
    "$o:ref = move $v",
    "$i:int = get $g $v",
    "$i:int = get A.x:I $v",
    "put $g $v, $i",
    "put A.next:LA; $v, $V",
    "$o:ref = get A.next:LA; $v",
    "!cast_check $t $v | !$i:int = instance_of $T $v",
    "!monitor_enter $v | ... | !monitor_exit $v",
    "!monitor_exit $v",
    "!null_check $o | !monitor_enter $o | !monitor_enter $o | ... | !monitor_exit $o | !monitor_exit $o",
    "branch $z $v, $V then @0 else @1 | @0: | ... | goto @1 | @1:",
    "branch $z $v, $o then @0 else @1 | @0: | ... | goto @1 | @1:",
    "v21:int = const $n | #v24 v21 | array_store byte v24, v21, $i",
    "v21:int = const $n | #v24 v21 | $i:int = array_load byte v24, v21",
];

/// `...` stands for more statements, and `@0` for a label of this use of the template.
const STRUCTURES: &[&str] = &[
    "$x:int = const $n | goto @0 | @0: | suspend_check | !null_check $a | v20:int = array_length $a \
     | branch $y $x, v20 then @1 else @2 | @1: | ... | v20:int = const $u | $x:int = add $x, v20 \
     | goto @0 | @2:",
    "$x:int = const 0 | goto @0 | @0: | suspend_check | !null_check $a | v20:int = array_length $a \
     | branch $y $x, v20 then @1 else @2 | @1: | #$a $x | array_store byte $a, $x, $i | ... \
     | v20:int = const $u | $x:int = add $x, v20 | goto @0 | @2:",
    "!null_check $a | $x:int = array_length $a | goto @0 | @0: | suspend_check | v20:int = const $u \
     | $x:int = sub $x, v20 | v20:int = const $n | branch $y $x, v20 then @2 else @1 | @1: | ... \
     | goto @0 | @2:",
    "$x:int = move $I | goto @0 | @0: | suspend_check | branch $y $x, $i then @1 else @2 | @1: | ... \
     | v20:int = const $u | $x:int = add $x, v20 | goto @0 | @2:",
    "$x:int = const 0 | goto @0 | @0: | suspend_check | ... | v20:int = const $u \
     | $x:int = add $x, v20 | v20:int = const $n | branch $y $x, v20 then @0 else @1 | @1:",
    "!null_check $a | !null_check $A | $x:int = const $n | goto @0 | @0: | suspend_check \
     | v20:int = const $u | v21:int = add $x, v20 | #$A v21 | v21:int = array_load byte $A, v21 \
     | v21:int = $b v21, $i | #$a $x | array_store byte $a, $x, v21 | v20:int = const 1 \
     | $x:int = add $x, v20 | branch lt $x, $I then @0 else @1 | @1:",
    "$x:int = move $I | goto @0 | @0: | suspend_check | branch $c $i, $I then @2 else @3 | @2: | ... \
     | goto @3 | @3: | v20:int = const $u | $x:int = add $x, v20 | v21:int = add $x, $i \
     | branch $c v21, $I then @0 else @1 | @1:",
    "branch $c $i, $x then @0 else @1 | @0: | ... | goto @2 | @1: | ... | goto @2 | @2:",
    "v22:ref = const null | branch eq $o, v22 then @1 else @0 | @0: | $i:int = get A.x:I $o \
     | goto @1 | @1:",
    "!null_check $o | v20:int = is_exactly B {} $o | v21:int = const 0 \
     | branch ne v20, v21 then @0 else @1 | @0: | $i:int = get B.own:I $o | goto @2 \
     | @1 cold: | !$i:int = call virtual A.next()I $o | goto @2 | @2:",
    "null_check $o | try @0 catch @1 | @1: | v23:ref = catch | ... | goto @0 | @0:",
    "!null_check $o | !monitor_enter $o | ... | !null_check $o | !monitor_exit $o",
];

/// A `>` stands for a random block.
const ENDINGS: &[&str] = &[
    "goto >",
    "goto >",
    "branch $c $i, $I then > else >",
    "v20:int = const $n | branch $c $i, v20 then > else >",
    "v20:int = const $n | branch $c v20, $i then > else >",
    "v20:int = const $n | v21:int = $m $d, $D | branch $c v21, v20 then > else >",
    "v20:int = const $k | v21:int = compare $j, $J | branch $c v20, v21 then > else >",
    "v22:ref = const null | branch $z $o, v22 then > else >",
    "v22:ref = const null | branch $z v22, $o then > else >",
    "branch $z $o, $O then > else >",
    "v20:int = const $n | !v21:int = instance_of $t $o | branch $c v21, v20 then > else >",
    "switch $i [0: >, 1: >, 3: >] else >",
];

const EXITS: &[&str] = &["return $i", "return $i", "v20:int = xor $i, $I | return v20", "throw $o"];

pub(crate) fn function(random: &mut Random) -> String {
    let count = random.pick(&[1, 1, 2, 2, 3, 4, 6, 9, 12]);
    // A few kinds of statement, used often, interact more than many that are used once.
    let mut statements = Vec::new();
    for (table, most) in [(STATEMENTS, 10), (ITERATIONS, 5), (LOCALS, 6), (STRUCTURES, 4)] {
        statements.extend((0..random.below(most + 1)).map(|_| random.pick(table)));
    }
    statements.push(random.pick(STATEMENTS));
    let mut writer = Writer {
        random,
        statements,
        depth: 0,
        count,
        current: 0,
        labels: 2 * count,
        blocks: vec![Vec::new(); count + 1],
    };
    for choices in PROLOGUE {
        let template = writer.random.pick(choices);
        writer.write(template);
    }
    writer.blocks[0].push("goto b1".to_owned());
    for block in 1..=count {
        writer.current = block;
        writer.write_some(&[0, 0, 1, 1, 2, 3, 6]);
        let is_exit = block == count || writer.random.below(10) == 0;
        let template = writer.random.pick(if is_exit { EXITS } else { ENDINGS });
        writer.write(template);
    }
    let mut lines = vec![HEADER.to_owned()];
    for (block, body) in writer.blocks.into_iter().enumerate() {
        lines.extend((block > 0).then(|| format!("b{block}:")));
        lines.extend(body);
    }
    for block in 1..=count {
        lines.push(format!("b{}:\nv23:ref = catch\ngoto b{block}", count + block));
    }
    lines.join("\n") + "\n}\n"
}

struct Writer<'r> {
    random: &'r mut Random,
    statements: Vec<&'static str>,
    /// How many templates are being written, one inside the other.
    depth: usize,
    /// Blocks 1 to `count` are the targets of jumps, and as many again their handlers.
    count: usize,
    current: usize,
    labels: usize,
    blocks: Vec<Vec<String>>,
}

impl Writer<'_> {
    fn write_some(&mut self, counts: &[usize]) {
        self.depth += 1;
        for _ in 0..self.random.pick(if self.depth > 3 { &[0] } else { counts }) {
            let template = self.random.pick(&self.statements);
            self.write(template);
        }
        self.depth -= 1;
    }

    fn write(&mut self, template: &str) {
        self.labels += 1;
        let template = template.replace('@', &format!("b{}_", self.labels));
        let mut chosen = BTreeMap::new();
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let letter = part.chars().next().unwrap();
            let row = CHOICES.iter().find(|row| row.0 == letter.to_ascii_lowercase()).unwrap();
            let choices: Vec<_> = row.1.split(' ').collect();
            text += *chosen.entry(letter).or_insert_with(|| self.random.pick(&choices));
            text += &part[1..];
        }
        let is_tried = self.random.below(3 * self.depth.max(1).pow(2)) == 0 && self.current != 0;
        text.split(" | ").for_each(|line| self.line(line, is_tried));
    }

    fn line(&mut self, line: &str, is_tried: bool) {
        if line == "..." {
            return self.write_some(&[0, 1, 1, 2, 3]);
        }
        if let Some((array, index)) = line.strip_prefix('#').and_then(|rest| rest.split_once(' ')) {
            self.line(&format!("!null_check {array}"), is_tried);
            self.line(&format!("v20:int = array_length {array}"), is_tried);
            return self.line(&format!("!bounds_check {index}, v20"), is_tried);
        }
        let mut parts = line.trim_start_matches('!').split('>');
        let mut text = parts.next().unwrap().to_owned();
        parts.for_each(|part| text += &format!("b{}{part}", self.target()));
        if is_tried && line.starts_with('!') {
            self.labels += 1;
            let (next, handler) = (self.labels, self.count + self.target());
            text += &format!("\ntry b{next} catch b{handler}\nb{next}:");
        }
        self.blocks[self.current].push(text);
    }

    /// Mostly a block just ahead. One behind gets a suspend check, as from a front end.
    fn target(&mut self) -> usize {
        let target = match self.random.below(5) {
            0 => 1 + self.random.below(self.count),
            _ => self.count.min(self.current + 1 + self.random.below(3)),
        };
        if target <= self.current {
            self.blocks[target].insert(0, "suspend_check".to_owned());
        }
        target
    }
}
