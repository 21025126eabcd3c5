//! Prints the test of a requirement, in terms of `cpp/common/failure.cuh`.

use crate::program::Requirement;

/// An expression that notes the failure, if there is one, and says whether there was.
pub(super) fn fails(requirement: Requirement, site: &str) -> String {
    let note = |condition: String, cause: &str, details: String| {
        format!("failure.note_if({condition}, thrustle::Cause::k{cause}, {site}{details})")
    };
    let past =
        |index, len| note(format!("v{index} >= {len}"), "Index", format!(", v{index}, {len}"));
    match requirement {
        Requirement::InArray { index, len, .. } => past(index, format!("{len}ull")),
        Requirement::InTable { table, index } => past(index, format!("len{table}")),
        Requirement::Divisor(divisor) => {
            note(format!("v{divisor} == 0"), "Division", String::new())
        }
        Requirement::CapturedQuotient(flag) => note(format!("v{flag}"), "Division", String::new()),
        Requirement::Logarithm(number) => {
            note(format!("v{number} < 1"), "Logarithm", String::new())
        }
        Requirement::Assertion { condition, number } => {
            note(format!("!v{condition}"), "Assertion", format!(", {number}ull"))
        }
        Requirement::NoEarlierFailure => {
            "failure.gives_up<thrustle::kJobIgnoresOwnFailures>()".into()
        }
    }
}
