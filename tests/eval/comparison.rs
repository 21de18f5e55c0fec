use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use typed_llm::eval::{Case, Comparison, Report};
use typed_llm::testing::ScriptedModel;
use typed_llm::{Extractor, LlmOutput, ModelError, ModelErrorKind, Reply, Strategy, Usage};

#[derive(Debug, Clone, PartialEq, LlmOutput, Serialize)]
struct Order {
    customer: String,
    note: Option<String>,
    items: Vec<String>,
}

fn order(customer: &str, items: &[&str]) -> Order {
    Order {
        customer: customer.into(),
        note: None,
        items: items.iter().map(|&i| i.into()).collect(),
    }
}

fn replying<T: LlmOutput + Send>(replies: &[&str]) -> Extractor<'static, T> {
    let reply = |text: &&str| Reply::from(*text).with_usage(Usage::new(100, 10));
    let model = replies.iter().map(reply).fold(ScriptedModel::new(), ScriptedModel::reply);
    let client = model.with_delay(Duration::from_secs(1)).client();
    client.extractor().strategy(Strategy::Prompted).max_repairs(1)
}

const SCRIPT: &str = "</pre><script>alert(1)</script>";

async fn report() -> Report {
    let cases = [
        Case::new("right").expect(order("A", &["x"])),
        Case::new(SCRIPT).expect(order("B", &["x", "y", "z"])),
        Case::new("fails").expect(order("C", &[])),
        Case::new("unlabelled"),
    ];
    let partly = json!({"customer": "B", "note": SCRIPT, "items": ["y", "z"]}).to_string();
    let right = r#"{"customer": "A", "items": ["x"]}"#;
    let down =
        ScriptedModel::new().otherwise(|_| Err(ModelError::new(ModelErrorKind::Auth, SCRIPT)));
    let comparison = Comparison::new(cases)
        .contender("scripted", replying(&[right, "{}", &partly, SCRIPT, "[1]", right]))
        .contender(format!("\u{1b}[2J{SCRIPT}"), down.client().extractor());
    tokio::spawn(comparison.run()).await.unwrap().unwrap()
}

#[tokio::test(start_paused = true)]
async fn figures_count_repairs_failures_and_their_cost() {
    let report = report().await;
    let s = &report.summaries[0];
    let figures = [
        s.first_try,
        s.success,
        s.exact,
        s.field_accuracy,
        s.repairs,
        s.calls,
        s.input_tokens,
        s.output_tokens,
        s.p50_ms,
        s.p95_ms,
    ];
    let (values, sizes): (Vec<_>, Vec<_>) =
        figures.iter().flatten().map(|e| (e.value, e.n)).unzip();
    assert_eq!(values, [0.5, 0.75, 1.0 / 3.0, 1.6 / 3.0, 0.5, 1.5, 150.0, 15.0, 1000.0, 2000.0]);
    assert_eq!(sizes, [4, 4, 3, 3, 4, 4, 4, 4, 4, 4]);
    assert_eq!((s.fields["customer"].value, s.fields["items[]"].value), (2.0 / 3.0, 0.5));

    let score = report.cases[1].trials[0].score.as_ref().unwrap();
    let wrong: Vec<_> = score.mismatches.iter().map(|mismatch| &mismatch.path).collect();
    assert_eq!(wrong, ["note", "items[0]"]);

    let down = &report.summaries[1];
    assert_eq!((down.success.unwrap().value, down.p50_ms), (0.0, None));
}

#[tokio::test(start_paused = true)]
async fn outside_text_stays_text_in_the_page_and_the_terminal() {
    let report = report().await;
    let page = report.html();
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<script"));
    assert_eq!(page.matches("<article>").count(), 4);
    let table = report.to_string();
    assert!(table.contains("75%") && table.contains("30–95") && table.contains("n=3"), "{table}");
    assert!(!table.contains('\u{1b}'));
}

#[tokio::test(start_paused = true)]
async fn a_report_reads_back_from_its_json_and_a_later_format_is_refused() {
    let report = report().await;
    assert_eq!(serde_json::from_str::<Report>(&report.json()).unwrap(), report);
    let later = report.json().replace(r#""format": 1"#, r#""format": 2"#);
    assert!(serde_json::from_str::<Report>(&later).unwrap_err().to_string().contains("format 2"));
}

#[tokio::test(start_paused = true)]
async fn rightly_finding_nothing_is_exact_and_a_failure_is_not() {
    let cases = ["a", "b"].map(|text| Case::<Option<Order>>::new(text).expect(None));
    let comparison = Comparison::new(cases).contender("one reply", replying(&["null"]));
    let report = comparison.run().await.unwrap();
    let accuracy = |case: usize| report.cases[case].trials[0].score.as_ref().unwrap().accuracy;
    assert_eq!((accuracy(0), accuracy(1)), (1.0, 0.0));
    assert_eq!(serde_json::from_str::<Report>(&report.json()).unwrap(), report);
}

#[tokio::test]
async fn each_strategy_is_a_contender_even_with_no_cases() {
    let comparison = Comparison::<Order>::new([]).strategies(&replying(&[]), Strategy::ALL);
    let report = comparison.run().await.unwrap();
    assert_eq!(report.summaries.len(), 5);
    assert!(report.summaries.iter().all(|summary| summary.success.is_none()));
    assert!(report.html().contains("Cases: 0") && !report.to_string().contains("NaN"));
}
