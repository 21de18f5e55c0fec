//! The crate whose build is timed.

include!(env!("GENERATED"));
