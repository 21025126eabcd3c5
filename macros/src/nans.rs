//! Finds where a NaN must be made canonical.
//!
//! Rust and CUDA both leave the sign and payload of a computed NaN open. Only a value whose bits
//! can be seen pays for fixing them. The analysis ignores the order of steps, so loops need no care.

use crate::operators::Nans;
use crate::step::{Aggregate, Argument, Conversion, Definition, Function, Local, Step};

/// For each local, whether it may be a NaN of unspecified bits that the function would reveal.
pub(crate) fn revealed(function: &Function) -> Vec<bool> {
    let computed = computed(function);
    let mut seen = Vec::new();
    // The locals whose bits each one may hold, in whole or in part.
    let mut sources = vec![Vec::new(); function.locals];
    let number = |local: &Local| local.number;
    for step in &function.steps {
        match step {
            Step::Return(value) => seen.push(value.number),
            Step::Store(place, source) => match place.root.local() {
                Some(variable) => sources[variable].push(source.number),
                None => seen.push(source.number),
            },
            Step::Define(value, definition) => match definition {
                Definition::Variable(source) => sources[value.number].push(source.number),
                Definition::Load(place) if !computed[value.number] => {
                    sources[value.number].extend(place.root.local());
                }
                Definition::Apply(operator, operands) if operator.nans == Nans::Kept => {
                    sources[value.number].push(operands[0].number);
                    seen.extend(operands[1..].iter().map(number));
                }
                Definition::Convert(Conversion::ToBits, source, _) => seen.push(source.number),
                Definition::Repeat(item, _) => sources[value.number].push(item.number),
                Definition::Build(aggregate, parts) => {
                    sources[value.number].extend(parts.iter().map(|(_, part)| part.number));
                    if let Aggregate::Struct { base: Some(base), .. } = aggregate {
                        sources[value.number].push(base.number);
                    }
                }
                Definition::Atomic { operands, .. } => seen.extend(operands.iter().map(number)),
                Definition::Call(_, arguments) => {
                    seen.extend(arguments.iter().filter_map(|argument| match argument {
                        Argument::Value(value) => Some(value.number),
                        other => other.variable(),
                    }))
                }
                Definition::Borrowed(_) => seen.push(value.number),
                _ => {}
            },
            _ => {}
        }
    }
    let mut is_seen = vec![false; function.locals];
    while let Some(local) = seen.pop() {
        is_seen[local] = true;
        seen.append(&mut sources[local]);
    }
    is_seen.iter().zip(computed).map(|(&is_seen, is_computed)| is_seen && is_computed).collect()
}

/// For each local, whether any NaN in it stands for the canonical one. That includes a read of a
/// variable that only ever holds such values, so a sum is fixed after its loop, not in it.
fn computed(function: &Function) -> Vec<bool> {
    let mut computed = vec![false; function.locals];
    let mut is_plain_number = vec![false; function.locals];
    let mut holds_plain_numbers = vec![true; function.locals];
    let (mut stores, mut reads) = (Vec::new(), Vec::new());
    for step in &function.steps {
        match step {
            Step::Store(place, source) => {
                stores.extend(place.root.local().map(|variable| (variable, source.number)));
            }
            Step::Define(Local { number, .. }, definition) => {
                match definition {
                    Definition::Apply(operator, _) => {
                        computed[*number] = operator.nans == Nans::Made
                    }
                    Definition::Cast(..) => computed[*number] = true,
                    Definition::Variable(source) => stores.push((*number, source.number)),
                    Definition::Load(place) => reads.extend(place.whole_local().zip(Some(*number))),
                    // Another function may store any bits in these.
                    Definition::Borrowed(_) => holds_plain_numbers[*number] = false,
                    Definition::Call(_, arguments) => {
                        let lent = arguments.iter().filter_map(Argument::variable);
                        lent.for_each(|variable| holds_plain_numbers[variable] = false);
                    }
                    _ => {}
                }
                is_plain_number[*number] = match definition {
                    Definition::Literal(tokens) => syn::parse2::<syn::Lit>(tokens.clone()).is_ok(),
                    _ => computed[*number],
                };
                if let Definition::Convert(conversion, ..) = definition {
                    computed[*number] = matches!(conversion, Conversion::From | Conversion::ToF32);
                }
            }
            _ => {}
        }
    }
    for (variable, source) in stores {
        holds_plain_numbers[variable] &= is_plain_number[source];
    }
    for (variable, read) in reads {
        computed[read] = holds_plain_numbers[variable];
    }
    computed
}
