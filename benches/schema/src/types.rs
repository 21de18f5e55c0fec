//! A small type and a large one, each with both derives.

#![allow(dead_code, reason = "only their schemas are used")]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use typed_llm::LlmOutput;

/// A film that the text mentions.
#[derive(LlmOutput, JsonSchema)]
pub struct Small {
    /// The title as released.
    title: String,
    #[llm(range = 1888..=2100)]
    #[schemars(range(min = 1888, max = 2100))]
    year: u16,
    director: String,
    rating: Option<f64>,
    cast: Vec<String>,
}

#[derive(LlmOutput, JsonSchema)]
struct Address {
    street: String,
    city: String,
    /// Two letters.
    #[llm(pattern = "^[A-Z]{2}$")]
    #[schemars(regex(pattern = "^[A-Z]{2}$"))]
    country: String,
}

#[derive(LlmOutput, JsonSchema)]
enum Status {
    Draft,
    Open,
    Settled,
    Void,
}

#[derive(LlmOutput, JsonSchema)]
#[serde(tag = "kind")]
enum Payment {
    /// Paid by card.
    Card {
        last_digits: String,
    },
    Transfer {
        account: String,
        reference: Option<String>,
    },
    Cash,
}

macro_rules! large {
    ($($field:ident: $section:ident),*) => {
        $(
            /// One section of the file.
            #[derive(LlmOutput, JsonSchema)]
            struct $section {
                /// As printed at the top.
                heading: String,
                #[llm(range = 1..=500)]
                #[schemars(range(min = 1, max = 500))]
                page: u32,
                total: f64,
                discount: Option<f64>,
                signed: bool,
                /// In the order given.
                remarks: Vec<String>,
                counts: BTreeMap<String, i32>,
                status: Status,
                sender: Address,
                recipient: Option<Address>,
                payments: Vec<Payment>,
                position: (f32, f32),
            }
        )*

        /// A file of many sections.
        #[derive(LlmOutput, JsonSchema)]
        pub struct Large {
            $($field: $section,)*
        }
    };
}

large!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L, m: M, n: N, o: O, p: P);
