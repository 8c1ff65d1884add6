//! Makes a program from a seed.

mod constants;
mod expressions;
mod idioms;
mod statements;

use super::dice::Dice;
use super::library::{FIELDS, Field, INTS, OTHER, TRACE};
use super::model::{
    Arithmetic, Block, Class, Comparison, Expression, Linkage, Local, Method, Op, Program, Routine,
    Type,
};

/// The parameters of `Node.run`. The first after the receiver is 1 in the last rounds, and else 0.
const ENTRY: [Type; 7] =
    [Type::Object, Type::Int, Type::Int, Type::Int, Type::Long, Type::Float, Type::Double];
const ELEMENTS: [&Type; 7] =
    [&Type::Byte, &Type::Char, &Type::Short, &Type::Long, &Type::Float, &Type::Double, &Type::Node];

/// Appends some statements to a block.
type Maker = fn(&mut Builder<'_>, &mut Block);

/// The few types, fields and kinds of statement that one program favours. With few, its loads and
/// stores often meet, and what is rare in most programs is dense in some.
struct Theme {
    types: Vec<Type>,
    fields: Vec<&'static Field>,
    makers: Vec<(usize, Maker)>,
}

impl Theme {
    fn new(dice: &mut Dice) -> Self {
        let mut types = vec![Type::Int, Type::Int, Type::Int, Type::Object, INTS];
        types.push(Type::Array(dice.pick(&ELEMENTS)));
        for ty in [Type::Long, Type::Float, Type::Double, Type::Object] {
            types.extend(std::iter::repeat_n(ty, dice.pick(&[0, 0, 1, 2])));
        }
        let numbers = || FIELDS.iter().copied().filter(|field| field.ty.loaded().is_number());
        let fields = (0..4).filter_map(|_| dice.pick_any(numbers())).collect();
        let makers = statements::MAKERS.iter().chain(idioms::MAKERS);
        let makers = makers.map(|&(weight, maker)| (weight * dice.pick(&[1, 1, 2, 8]), maker));
        Self { types, fields, makers: makers.collect() }
    }
}

/// What the methods of a program are made from.
struct Author {
    dice: Dice,
    theme: Theme,
    program: Program,
    /// Roughly how many statements a call runs, for each routine that is finished.
    costs: Vec<usize>,
}

impl Program {
    /// The same seed always gives the same program.
    pub fn generate(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let (theme, above_c) = (Theme::new(&mut dice), dice.pick(&[Class::A, Class::B]));
        let program = Self { number: seed, above_c, routines: Vec::new(), methods: Vec::new() };
        let mut author = Author { dice, theme, program, costs: Vec::new() };
        if author.dice.one_in(3) {
            author.add("<clinit>".into(), Linkage::Initializer, Vec::new(), Type::Void);
        }
        for _ in 0..author.dice.within(3..=7) {
            author.add_random();
        }
        author.add("run".into(), Linkage::Entry, ENTRY.into(), Type::Long);
        author.program
    }
}

impl Author {
    fn add_random(&mut self) {
        let linkages = [(2, Linkage::Static), (1, Linkage::Virtual), (1, Linkage::Interface)];
        let linkage = self.dice.weighted(&linkages);
        let mut parameters = Vec::from_iter((linkage != Linkage::Static).then_some(Type::Object));
        // So many do not fit any target's registers.
        let count = if self.dice.one_in(16) { 14 } else { self.dice.within(0..=4) };
        parameters.extend((0..count).map(|_| self.dice.pick(&self.theme.types)));
        let result =
            if self.dice.one_in(6) { Type::Void } else { self.dice.pick(&self.theme.types) };
        self.add(format!("m{}", self.costs.len()), linkage, parameters, result);
    }

    fn add(&mut self, name: String, linkage: Linkage, parameters: Vec<Type>, result: Type) {
        let classes = match linkage {
            Linkage::Initializer => vec![Class::C],
            Linkage::Entry | Linkage::Static => vec![Class::A],
            _ => {
                let is_defined = |&class: &Class| class == Class::A || self.dice.one_in(3);
                Class::CONCRETE.into_iter().filter(is_defined).collect()
            }
        };
        let routine = Routine { name, linkage, parameters, result };
        let mut cost = 1;
        for class in classes {
            let mut builder = Builder::new(self, &routine);
            let (body, result) = builder.method();
            cost = cost.max(builder.cost);
            let (routine, locals) = (builder.costs.len(), builder.locals);
            self.program.methods.push(Method { routine, class, locals, body, result });
        }
        self.program.routines.push(routine);
        self.costs.push(cost);
    }
}

/// Makes one method.
struct Builder<'a> {
    dice: &'a mut Dice,
    theme: &'a Theme,
    routine: &'a Routine,
    callees: &'a [Routine],
    costs: &'a [usize],
    locals: Vec<Type>,
    /// The locals that any statement may read and assign.
    variables: Vec<Local>,
    /// The counters of the loops around the statement being made.
    counters: Vec<Local>,
    /// The checksum of what the method has seen.
    sum: Local,
    /// Earlier expressions, to be repeated.
    seen: Vec<Expression>,
    /// How many more statements to make.
    room: usize,
    /// How often the statement being made may run in one call.
    repeats: usize,
    cost: usize,
}

impl<'a> Builder<'a> {
    fn new(author: &'a mut Author, routine: &'a Routine) -> Self {
        let sum = routine.parameters.len();
        Self {
            dice: &mut author.dice,
            theme: &author.theme,
            routine,
            callees: &author.program.routines,
            costs: &author.costs,
            locals: [&routine.parameters[..], &[Type::Long]].concat(),
            variables: (0..sum).collect(),
            counters: Vec::new(),
            sum,
            seen: Vec::new(),
            room: 0,
            repeats: 1,
            cost: 0,
        }
    }

    fn method(&mut self) -> (Block, Expression) {
        let (mut body, result) = (Block::new(), self.routine.result);
        match self.routine.linkage {
            Linkage::Entry => self.call_everything(&mut body),
            Linkage::Initializer => (0..3).for_each(|_| self.store(&mut body)),
            // Small enough to be inlined.
            _ if self.dice.one_in(3) => {
                if result == Type::Void || self.dice.one_in(2) {
                    self.store(&mut body);
                }
                if self.dice.one_in(4) {
                    self.jump(&mut body);
                }
                return (body, self.expression(result, 2));
            }
            _ => {
                for _ in 0..self.dice.within(1..=3) {
                    let ty = self.dice.pick(&self.theme.types);
                    self.variable_in(ty, &mut body);
                }
                self.room = self.dice.pick(&[1, 2, 3, 4, 6, 10]);
                while self.room > 0 {
                    self.statement(&mut body);
                }
                for _ in 0..2 {
                    let local = self.dice.pick(&self.variables);
                    body.push(self.observe(self.read(local)));
                }
            }
        }
        if result == Type::Long {
            return (body, self.read(self.sum));
        }
        body.push(TRACE.load([]).assign(TRACE.load([]).with(Arithmetic::Add, self.read(self.sum))));
        (body, self.expression(result, 1))
    }

    /// The entry's body. The class of one object changes in the last rounds, after any profile.
    fn call_everything(&mut self, body: &mut Block) {
        let is_late = self.read(1).is(Comparison::Ne, Expression::int(0));
        body.push(OTHER.load([]).assign(is_late.choose(self.new_object(), self.new_object())));
        for routine in 0..self.callees.len() {
            if self.callees[routine].linkage != Linkage::Initializer {
                let call = self.call_of(routine, 1);
                let call = self.observe(call);
                body.push(self.caught("RuntimeException", vec![call]));
            }
        }
    }

    /// A local that only the caller knows of.
    fn fresh(&mut self, ty: Type) -> Expression {
        self.locals.push(ty);
        self.read(self.locals.len() - 1)
    }

    /// Declares a variable and gives it a value.
    fn variable_in(&mut self, ty: Type, block: &mut Block) -> Local {
        let value = self.expression(ty, 1);
        block.push(self.fresh(ty).assign(value));
        self.variables.push(self.locals.len() - 1);
        self.locals.len() - 1
    }

    fn variable(&mut self, ty: Type) -> Option<Local> {
        self.dice.pick_any(self.variables.iter().copied().filter(|&local| self.locals[local] == ty))
    }

    fn read(&self, local: Local) -> Expression {
        Expression::local(self.locals[local], local)
    }

    fn new_object(&mut self) -> Expression {
        Expression::new(Type::Object, Op::New(self.dice.pick(&Class::CONCRETE)), [])
    }
}
