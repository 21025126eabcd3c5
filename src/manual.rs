//! The manual. Start with the [tutorial].
//!
//! These are the pages of the package's `docs` folder. Their code runs as doc tests.

/// A page links to others by labels, which it defines as paths of files. The first definition of a
/// label wins, so those here send the same links to modules.
macro_rules! pages {
    ($($name:ident $file:literal,)*) => {$(
        #[doc = "[Tutorial]: crate::manual::tutorial"]
        #[doc = "[Sorting]: crate::manual::sorting"]
        #[doc = "[Functions]: crate::manual::functions"]
        #[doc = "[Your own kernels]: crate::manual::own_kernels"]
        #[doc = "[Tables]: crate::manual::tables"]
        #[doc = "[Large sorts]: crate::manual::large_sorts"]
        #[doc = "[Speed]: crate::manual::speed"]
        #[doc = "[How the sorts work]: crate::manual::sort_internals"]
        #[doc = include_str!("../docs/charts/rustdoc-links.txt")]
        #[doc = include_str!(concat!("../docs/", $file, ".md"))]
        pub mod $name {}
    )*};
}

pages! {
    tutorial "tutorial",
    sorting "sorting",
    algorithms "algorithms",
    functions "functions",
    own_kernels "own-kernels",
    tables "tables",
    large_sorts "large-sorts",
    python "python",
    from_thrust_and_cub "from-thrust-and-cub",
    speed "speed",
    contract "contract",
    building "building",
    architecture "architecture",
    sort_internals "sort-internals",
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
