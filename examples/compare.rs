//! Compares the five strategies on one model, and writes `comparison.html` and `comparison.json`.
//!
//! The cases were written and labelled by a model for this example.

mod common;

use serde::Serialize;
use typed_llm::eval::{Case, Comparison};
use typed_llm::{LlmOutput, ModelOptions, Strategy};

/// A request for a restaurant table.
#[derive(LlmOutput, PartialEq, Serialize)]
struct Booking {
    /// Who the table is for.
    #[llm(verbatim)]
    name: String,
    /// How many people will come.
    #[llm(range = 1..=20)]
    guests: u8,
    day: Day,
}

#[derive(Clone, Copy, LlmOutput, PartialEq, Serialize)]
enum Day {
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

const CASES: [(&str, &str, u8, Day); 12] = [
    ("A table for 4 on Friday, please. The name is Holt.", "Holt", 4, Day::Friday),
    ("This is Ken Sato. Could you seat 2 of us on Sunday?", "Ken Sato", 2, Day::Sunday),
    ("Saturday, six people, under Ibarra.", "Ibarra", 6, Day::Saturday),
    ("Please book Thursday for Anna Berg, party of 10.", "Anna Berg", 10, Day::Thursday),
    ("Just me on Friday. Priya", "Priya", 1, Day::Friday),
    (
        "We are 3 and would like to come on Sunday. Regards, Tom Weller",
        "Tom Weller",
        3,
        Day::Sunday,
    ),
    (
        "Okafor here: not Friday after all, but Saturday. Still 5 guests.",
        "Okafor",
        5,
        Day::Saturday,
    ),
    ("Reserve for twelve on Thursday in the name of Dubois.", "Dubois", 12, Day::Thursday),
    ("My wife and I want dinner on Saturday. I'm Lars Moen.", "Lars Moen", 2, Day::Saturday),
    ("Name: Chen Wei. Day: Sunday. Guests: 8.", "Chen Wei", 8, Day::Sunday),
    ("Friday at 7 for 9 people, booked by Novak.", "Novak", 9, Day::Friday),
    ("hi its sam, need 7 seats thursday", "sam", 7, Day::Thursday),
];

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let cases = CASES.map(|(text, name, guests, day)| {
        Case::new(text).expect(Booking { name: name.into(), guests, day })
    });
    let options = ModelOptions::new().temperature(0.0).max_tokens(80);
    let extractor = common::client()?.extractor::<Booking>().options(options);

    let report = Comparison::new(cases).strategies(&extractor, Strategy::ALL).run().await?;
    println!("{report}");
    std::fs::write("comparison.html", report.html())?;
    std::fs::write("comparison.json", report.json())?;
    Ok(())
}
