//! Which constraints fit which types, for checks at compile time.
