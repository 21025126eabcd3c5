//! `--crossovers`: the lengths at which each route beats CUB on this card.
//!
//! The library takes a forced route from the environment, which a process with threads cannot
//! safely change. So each route is timed by a child process, which prints a line for each cell.

use super::contest::{Contest, Entry, Memory, length_name, types_name};
use super::device;
use super::input::Input::{self, *};
use super::rig::{Rig, is_out_of_memory};
use super::shapes::WORST_CASE;
use crate::Result;
use crate::summary::geometric_mean;
use std::ops::RangeInclusive;
use std::process::{Command, Stdio};
use thrustle::{RadixKey, Sort};

const VARIABLE: &str = "THRUSTLE_ROUTE";
/// Each value of the variable, and a text that a plan has when it takes that route. Forcing `cub`
/// would only time the baseline against itself.
const ROUTES: [(&str, &str); 2] = [("two-pass", "two pass"), ("partition", "partition")];
/// The library's own choice.
const UNFORCED: &str = "unforced";

const POWERS: RangeInclusive<u32> = 13..=26;
const INPUTS: [Input; 5] = [Uniform, NearlySorted, Zipf, Morton, AndOfThree];

/// The name of some types, and their row for a length and an input.
type Case = (String, Box<dyn Fn(usize, Input) -> Entry>);

fn cases() -> [Case; 7] {
    fn case<K: RadixKey, V: thrustle::Element>(note: &str, sort: Sort<'static, K>) -> Case {
        let row = move |len, input| {
            Contest::<K, V>::between_engines(len, input, &sort, Memory::Double).brief().named("")
        };
        (types_name::<K, V>() + note, Box::new(row))
    }
    [
        case::<u32, ()>("", Sort::ascending()),
        case::<u32, u32>("", Sort::ascending()),
        case::<u64, ()>("", Sort::ascending()),
        case::<u64, u32>("", Sort::ascending()),
        case::<u8, u32>("", Sort::ascending()),
        case::<u16, u32>("", Sort::ascending()),
        case::<u32, u32>(" with bits(0..24)", Sort::ascending().bits(0..24)),
    ]
}

/// One route's ratios to `Engine::Cub`, for some types at one length.
struct Cell {
    types: String,
    len: usize,
    mean: f64,
    worst: f64,
    /// False if the route could not take the request, so that another ran.
    ran: bool,
}

/// The child's part: prints the hardware, and then each cell as a line.
pub(crate) fn time_this_route() -> Result<()> {
    let mut rig = Rig::new()?;
    println!("{}", device::description());
    for (types, row) in cases() {
        for len in POWERS.map(|power| 1 << power) {
            let measured = INPUTS.iter().map(|&input| rig.run(row(len, input).measure));
            let measured: Result<Vec<_>> = measured.collect();
            if is_out_of_memory(&measured) {
                break;
            }
            let measured = measured.map_err(|error| format!("{types}, {len} items: {error}"))?;
            let ratios = measured.iter().map(|row| row.ratio());
            let (mean, worst) = (geometric_mean(ratios.clone()), ratios.fold(f64::MAX, f64::min));
            println!("{types}\t{len}\t{mean}\t{worst}\t{}", measured[0].plan);
        }
    }
    Ok(())
}

/// The hardware and the cells of a child that is forced to `route`, if any.
fn time_in_child(route: Option<(&str, &str)>) -> Result<(String, Vec<Cell>)> {
    let name = route.map_or(UNFORCED, |(name, _)| name);
    eprintln!("Timing {name}");
    let mut child = Command::new(std::env::current_exe()?);
    child.args(["--bench", "--time-this-route"]).env_remove(VARIABLE).stderr(Stdio::inherit());
    let output = child.envs(route.map(|(name, _)| (VARIABLE, name))).output()?;
    if !output.status.success() {
        return Err(format!("timing {name} failed, with {}", output.status).into());
    }
    let text = String::from_utf8(output.stdout)?;
    let (hardware, lines) = text.split_once('\n').unwrap_or_default();
    let cell = |line: &str| {
        let [types, len, mean, worst, plan] = line.splitn(5, '\t').collect::<Vec<_>>()[..] else {
            return Err(format!("timing {name} printed `{line}`").into());
        };
        let ran = route.is_none_or(|(_, text)| plan.replace('-', " ").contains(text));
        let (len, mean, worst) = (len.parse()?, mean.parse()?, worst.parse()?);
        Ok(Cell { types: types.to_owned(), len, mean, worst, ran })
    };
    Ok((hardware.to_owned(), lines.lines().map(cell).collect::<Result<_>>()?))
}

pub(crate) fn run() -> Result<()> {
    let (hardware, unforced) = time_in_child(None)?;
    let mut forced = Vec::new();
    for route in ROUTES {
        forced.push((route.0, time_in_child(Some(route))?.1));
    }
    println!("\n{hardware}");
    println!("Ratios to Engine::Cub: the geometric mean, and the worst, of {INPUTS:?}.");
    println!("The best mean above 1 wins, if its worst is at least {WORST_CASE}.");
    println!("With a *, the route cannot take the request, and another ran.");
    for own_choices in unforced.chunk_by(|a, b| a.types == b.types) {
        print_table(own_choices, &forced);
    }
    Ok(())
}

/// For one case's types.
fn print_table(unforced: &[Cell], forced: &[(&str, Vec<Cell>)]) {
    let headings: String = forced.iter().map(|(route, _)| format!("{route:>13} ")).collect();
    println!("\n{}\n items{headings}{UNFORCED:>13}", unforced[0].types);
    let show = |cell: Option<&Cell>| {
        let ratios = cell.map(|cell| format!("{:.2} {:.2}", cell.mean, cell.worst));
        let mark = if cell.is_none_or(|cell| cell.ran) { ' ' } else { '*' };
        format!("{:>13}{mark}", ratios.unwrap_or("no memory".into()))
    };
    let mut winners = Vec::new();
    for own in unforced {
        let is_alike = |cell: &&Cell| (&cell.types, cell.len) == (&own.types, own.len);
        let cells = forced.iter().map(|(route, cells)| (*route, cells.iter().find(is_alike)));
        let shown: String = cells.clone().map(|(_, cell)| show(cell)).collect();
        println!("{:>6}{shown}{}", length_name(own.len), show(Some(own)));
        let wins = |cell: &&Cell| cell.ran && cell.mean > 1.0 && cell.worst >= WORST_CASE;
        let means = cells.filter_map(|(route, cell)| Some((route, cell.filter(wins)?.mean)));
        let best = means.max_by(|a, b| a.1.total_cmp(&b.1));
        winners.push((best.map_or("cub", |(route, _)| route), length_name(own.len)));
    }
    let ranges = winners.chunk_by(|a, b| a.0 == b.0).map(|range| match range {
        [(route, first), .., (_, last)] => format!("{route} from {first} to {last}"),
        _ => format!("{} at {}", range[0].0, range[0].1),
    });
    println!("Winners: {}", ranges.collect::<Vec<_>>().join("; "));
}
