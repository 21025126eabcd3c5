//! Prints the tree of a `device_fn!` as CUDA C++, in terms of `cpp/terms/scalar_ops.cuh`.

mod body;
mod loops;
mod operations;
mod places;
mod requirements;
mod tables;

use crate::program::{Routine, Step, Tree, Type};

/// A helper of more steps than this, with those of its own callees, is compiled once and called.
/// Otherwise a chain of helpers could double the code at each level.
const MOST_INLINED_STEPS: usize = 2000;

/// Prints `RESULT name(const P0& p0, .., const unsigned long long* captures)`, a template over the
/// `Record` type of each parameter. The helpers that it calls come first, with `name` as a prefix.
/// If it can fail, it takes a `Failure&` last, or with an open loop a `LoopFailure&`. `site` is an expression for the address of its `Site`.
///
/// The result is a number or a `bool`, or else a `Record`.
pub(crate) fn function(tree: &Tree, name: &str, site: &str) -> String {
    let mut source = Printed {
        name,
        has_open_loop: tree.cost.has_open_loop,
        helpers: Vec::new(),
        text: String::new(),
    };
    source.add_callees(tree);
    source.add_function(tree, name, site, "forceinline");
    source.text
}

struct Printed<'a> {
    name: &'a str,
    has_open_loop: bool,
    /// Those printed so far, each with the steps that a call of it adds to the caller.
    helpers: Vec<(&'static Routine, usize)>,
    text: String,
}

impl Printed<'_> {
    /// Returns how many steps `tree` has after inlining.
    fn add_callees(&mut self, tree: &Tree) -> usize {
        let steps = tree.steps.iter().map(|step| match *step {
            Step::Call(routine) => self.add_helper(routine),
            Step::Require(_) => 0,
            _ => 1,
        });
        steps.sum()
    }

    fn add_helper(&mut self, routine: &'static Routine) -> usize {
        if let Some(&(_, steps)) = self.helpers.iter().find(|helper| helper.0 == routine) {
            return steps;
        }
        let tree = routine.tree().expect("checking the caller found it valid");
        let (steps, inlining) = match self.add_callees(tree) {
            steps @ ..=MOST_INLINED_STEPS => (steps, "forceinline"),
            _ => (1, "noinline"),
        };
        self.helpers.push((routine, steps));
        // A kernel belongs to one helper and one process, so it can hold this address.
        let site = format!("{:#x}ull", std::ptr::from_ref(routine.site).expose_provenance());
        self.add_function(tree, &self.helper_name(routine), &site, inlining);
        steps
    }

    fn helper_name(&self, routine: &Routine) -> String {
        let number = self.helpers.iter().position(|helper| helper.0 == routine);
        format!("{}_helper{}", self.name, number.expect("callees are printed first"))
    }

    fn add_function(&mut self, tree: &Tree, name: &str, site: &str, inlining: &str) {
        let numbers = 0..tree.signature.parameters.len();
        let values = numbers.clone().filter(|&number| tree.borrowed(number).is_none());
        let classes = list(values.map(|number| format!("class P{number}")));
        if !classes.is_empty() {
            self.text += &format!("template <{classes}>\n");
        }
        let parameters = String::from_iter(numbers.map(|number| match tree.borrowed(number) {
            Some(of) => format!("{}& p{number}, ", type_name(of)),
            None if loops::rereads_parameter(tree, number) => {
                format!("const P{number} p{number}, ")
            }
            None => format!("const P{number}& p{number}, "),
        }));
        let result = type_name(tree.signature.result);
        let body = body::print(tree, site, &|routine| self.helper_name(routine));
        let failure = match tree.cost.can_fail {
            true if self.has_open_loop => ", thrustle::LoopFailure& failure",
            true => ", thrustle::Failure& failure",
            false => "",
        };
        self.text += &format!(
            "__device__ __{inlining}__ {result} {name}({parameters}const unsigned long long* captures{failure}) {{\n\
             {body}}}\n"
        );
    }
}

fn type_name(of: Type) -> String {
    match of {
        Type::Bool => "bool".into(),
        Type::Number(scalar) if of.is_arithmetic() => format!("scalar::{scalar}"),
        _ => record_name(of.bytes(), unit_bytes(of.bytes())),
    }
}

/// A record is held in whole registers where its size allows, whatever its alignment.
fn unit_bytes(bytes: usize) -> usize {
    1 << (bytes | 4).trailing_zeros()
}

fn record_name(bytes: usize, unit: usize) -> String {
    format!("Record<scalar::u{}, {}>", 8 * unit, bytes / unit)
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use crate::{DeviceFn, device, device_fn};

    fn printed<F>(function: DeviceFn<F>) -> String {
        super::function(function.program.unwrap().shape(), "map", "0")
    }

    #[test]
    fn only_the_helpers_that_are_called_are_printed_and_each_once() {
        #[device(crate = crate)]
        fn twice(x: u32) -> u32 {
            x * 2
        }
        let source = printed(device_fn!(|a: &u32| twice(twice(*a))));
        let heads = source.lines().filter_map(|line| line.strip_prefix("__device__ "));
        let names: Vec<_> = heads.filter_map(|head| head.split([' ', '(']).nth(2)).collect();
        assert_eq!(names, ["map_helper0", "map"]);
    }

    #[test]
    fn each_bool_in_a_result_is_made_valid() {
        let source = printed(device_fn!(|a: &(u32, bool)| *a));
        let offset = std::mem::offset_of!((u32, bool), 1);
        let exit = source.lines().find(|line| line.starts_with("return")).unwrap();
        assert!(exit.contains("with_bool(") && exit.ends_with(&format!(", {offset});")), "{exit}");
    }

    #[test]
    fn only_a_loop_that_may_not_end_has_a_side_effect() {
        let source = printed(device_fn!(|a: &u32| {
            let mut n = *a;
            for _ in 0..n {
                while n > 1 {
                    n /= 2;
                }
            }
            n
        }));
        assert_eq!(
            (source.matches("for (").count(), source.matches("asm volatile").count()),
            (2, 1)
        );
    }
}
