//! The testing module.
