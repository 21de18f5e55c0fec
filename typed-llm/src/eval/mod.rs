//! Measures strategies and models on your own inputs.
//!
//! ```no_run
//! use typed_llm::eval::{Case, Comparison};
//! use typed_llm::{Client, LlmOutput, Strategy};
//!
//! #[derive(LlmOutput, PartialEq, serde::Serialize)]
//! struct City {
//!     name: String,
//! }
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let cases = [Case::new("I flew to Oslo.").expect(City { name: "Oslo".into() })];
//! let extractor = Client::from_env()?.extractor::<City>();
//! let report = Comparison::new(cases).strategies(&extractor, Strategy::ALL).run().await?;
//! println!("{report}");
//! std::fs::write("report.html", report.html())?;
//! # Ok(()) }
//! ```

mod comparison;
mod html;
mod report;
mod score;
mod stats;
mod summary;
mod table;

pub use comparison::{Case, Comparison};
pub use report::{CaseReport, Report, Trial};
pub use score::{Mismatch, Score};
pub use stats::Estimate;
pub use summary::Summary;
