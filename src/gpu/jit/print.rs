//! Prints the tree of a `device_fn!` as CUDA C++.

use crate::base::program::{Binary, Step, Tree, Type, Unary};

/// Prints `RESULT name(const P0& p0, .., const unsigned long long* captures)`, a template over the
/// `Record` type of each parameter.
pub(crate) fn function(tree: &Tree, name: &str) -> String {
    let mut printer = Printer { lines: Vec::new(), values: 0, words: 0, subscripts: Vec::new() };
    if tree.arity() > 0 {
        let classes: Vec<_> = (0..tree.arity()).map(|index| format!("class P{index}")).collect();
        printer.lines.push(format!("template <{}>", classes.join(", ")));
    }
    let result = type_name(tree.types()[tree.result()]);
    let parameters = (0..tree.arity()).map(|index| format!("const P{index}& p{index}, "));
    printer.lines.push(format!(
        "__device__ __forceinline__ {result} {name}({}const unsigned long long* captures) {{",
        parameters.collect::<String>()
    ));
    // Declared and zeroed up front, so that no order of steps can read what is unset.
    let declarations = tree.types().iter().enumerate();
    printer
        .lines
        .extend(declarations.map(|(value, &of)| format!("{} v{value}{{}};", type_name(of))));
    tree.steps().iter().for_each(|&step| printer.step(step));
    printer.lines.push(format!("return v{};\n}}\n", tree.result()));
    printer.lines.join("\n")
}

struct Printer {
    lines: Vec<String>,
    /// How many values are defined so far.
    values: usize,
    /// How many words of `captures` are read so far.
    words: usize,
    /// Those of the next load.
    subscripts: Vec<Subscript>,
}

struct Subscript {
    index: usize,
    stride: usize,
    len: usize,
}

impl Printer {
    fn step(&mut self, step: Step) {
        let line = match step {
            Step::Literal { of, bits } => self.constant(
                of,
                [bits as u64, (bits >> 64) as u64].map(|word| format!("{word:#x}ull")),
            ),
            Step::Capture { of, .. } => {
                let words = [self.words, self.words + 1].map(|word| format!("captures[{word}]"));
                self.words += of.words();
                self.constant(of, words)
            }
            Step::Load { of, parameter, offset } => self.load(of, parameter, offset),
            Step::Unary(operation, operand) => {
                self.define(format!("scalar::{}(v{operand})", unary_name(operation)))
            }
            Step::Binary(operation, left, right) => self.define(binary(operation, left, right)),
            Step::Cast(source, target) => {
                self.define(format!("scalar::cast<{}>(v{source})", type_name(target)))
            }
            Step::Variable(source) => self.define(format!("v{source}")),
            Step::Subscript { index, stride, len } => {
                return self.subscripts.push(Subscript { index, stride, len });
            }
            Step::Assign { variable, source } => format!("v{variable} = v{source};"),
            Step::Canonicalize(value) => format!("v{value} = scalar::canonical(v{value});"),
            Step::If(condition) => format!("if (v{condition}) {{"),
            Step::Else => "} else {".into(),
            Step::End => "}".into(),
        };
        self.lines.push(line);
    }

    fn define(&mut self, expression: String) -> String {
        self.values += 1;
        format!("v{} = {expression};", self.values - 1)
    }

    fn constant(&mut self, of: Type, words: [String; 2]) -> String {
        let words = words[..of.words()].join(", ");
        self.define(format!("scalar::from_words<{}>({words})", type_name(of)))
    }

    /// Subscripts are folded into one position on a grid whose pitch divides all their strides.
    fn load(&mut self, of: Type, parameter: usize, offset: usize) -> String {
        let of = type_name(of);
        let subscripts = std::mem::take(&mut self.subscripts);
        let strides = subscripts.iter().map(|subscript| subscript.stride);
        let Some(pitch) = strides.reduce(greatest_common_divisor) else {
            return self.define(format!("scalar::load<{of}>(p{parameter}, {offset})"));
        };
        let mut positions = 1;
        let mut terms = Vec::new();
        for Subscript { index, stride, len } in subscripts {
            let (last, weight) = (len - 1, stride / pitch);
            positions += last * weight;
            terms.push(format!("scalar::minimum<scalar::u64>(v{index}, {last}) * {weight}"));
        }
        let position = terms.join(" + ");
        self.define(format!(
            "scalar::load_indexed<{of}, {offset}, {pitch}, {positions}>(p{parameter}, {position})"
        ))
    }
}

fn greatest_common_divisor(first: usize, second: usize) -> usize {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}

fn type_name(of: Type) -> String {
    match of {
        Type::Bool => "bool".into(),
        Type::Number(scalar) => format!("scalar::{scalar}"),
    }
}

fn unary_name(operation: Unary) -> &'static str {
    match operation {
        Unary::Neg => "negate",
        Unary::Not => "invert",
        Unary::Abs => "magnitude",
        Unary::Sqrt => "square_root",
        Unary::IsNan => "is_nan",
        Unary::ToBits => "to_bits",
    }
}

fn binary(operation: Binary, left: usize, right: usize) -> String {
    let call = |name: &str| format!("scalar::{name}(v{left}, v{right})");
    let infix = |symbol: &str| format!("v{left} {symbol} v{right}");
    match operation {
        Binary::Add => call("add"),
        Binary::Sub => call("subtract"),
        Binary::Mul => call("multiply"),
        Binary::Div => call("divide"),
        Binary::Rem => call("remainder"),
        Binary::Min => call("minimum"),
        Binary::Max => call("maximum"),
        Binary::Shl => call("shift_left"),
        Binary::Shr => call("shift_right"),
        Binary::And => infix("&"),
        Binary::Or => infix("|"),
        Binary::Xor => infix("^"),
        Binary::Eq => infix("=="),
        Binary::Ne => infix("!="),
        Binary::Lt => infix("<"),
        Binary::Le => infix("<="),
        Binary::Gt => infix(">"),
        Binary::Ge => infix(">="),
    }
}
