//! Compiles the code blocks of the manual. The examples and integration tests are beside it.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/types.md")]
mod types {}

#[cfg(doctest)]
#[doc = include_str!("../docs/compile-errors.md")]
mod compile_errors {}

#[cfg(doctest)]
#[doc = include_str!("../docs/schemas.md")]
mod schemas {}

#[cfg(doctest)]
#[doc = include_str!("../docs/parsing.md")]
mod parsing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/providers.md")]
mod providers {}

#[cfg(doctest)]
#[doc = include_str!("../docs/strategies.md")]
mod strategies {}

#[cfg(doctest)]
#[doc = include_str!("../docs/streaming.md")]
mod streaming {}

#[cfg(doctest)]
#[doc = include_str!("../docs/tools.md")]
mod tools {}

#[cfg(doctest)]
#[doc = include_str!("../docs/dynamic.md")]
mod dynamic {}

#[cfg(doctest)]
#[doc = include_str!("../docs/graph.md")]
mod graph {}

#[cfg(doctest)]
#[doc = include_str!("../docs/local.md")]
mod local {}

#[cfg(doctest)]
#[doc = include_str!("../docs/evaluation.md")]
mod evaluation {}

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
mod testing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/migrating.md")]
mod migrating {}
