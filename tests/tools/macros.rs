use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use typed_llm::{Extract, tool, tools};

use super::*;

/// Finds a word.
///
/// The second paragraph.
#[tool]
fn search(
    /// Where to look.
    #[llm(length = 1..)]
    words: &[String],
    search: &str,
    r#type: Option<&str>,
    bill: Option<&Bill>,
    #[llm(default = 2)] mut limit: u8,
) -> Value {
    limit += 1;
    json!([
        words.iter().position(|word| word == search),
        r#type,
        bill.map(|bill| bill.cents),
        limit
    ])
}

#[tool(rename = "parse-number", description = "Reads a number.")]
async fn number(text: String) -> anyhow::Result<u8> {
    use anyhow::Context;
    text.parse().context("not a number")
}

#[tool]
async fn quote(#[llm(verbatim)] words: &str) -> &str {
    words
}

struct Counter<T>(AtomicU32, T);

#[tools]
impl<T: ToString + Send + Sync> Counter<T> {
    fn new(label: T) -> Self {
        Self(AtomicU32::new(0), label)
    }

    /// Counts one more.
    #[llm(rename = "count")]
    async fn add(&self) -> String {
        format!("{} {}", self.0.fetch_add(1, Ordering::Relaxed) + 1, self.label())
    }

    #[llm(skip)]
    fn label(&self) -> String {
        self.1.to_string()
    }

    #[cfg(any())]
    fn absent(&self) {}
}

async fn results(
    calls: &[(&str, &str)],
    offer: impl FnOnce(Extract<'static, String>) -> Extract<'static, String>,
) -> (Vec<String>, Request) {
    let model = ScriptedModel::new().calls(calls.iter().copied()).reply("Done.");
    let got = offer(model.client().extract("The Input")).detailed().await.unwrap();
    (got.tool_runs.into_iter().map(|run| run.result).collect(), model.requests().remove(0))
}

#[tokio::test]
async fn a_function_gives_its_docs_constraints_and_borrowed_parameters() {
    let arguments = r#"{"words": ["a", "b"], "search": "b", "type": "x", "bill": {"cents": 5}}"#;
    let (results, request) =
        results(&[("search", arguments)], |extract| extract.tool(search)).await;
    assert_eq!(results, [r#"[1,"x",5,3]"#]);
    assert_eq!(&*request.tools[0].description, "Finds a word.\n\nThe second paragraph.");
    let schema: Value = serde_json::from_str(request.tools[0].parameters.get()).unwrap();
    assert_eq!(schema["required"], json!(["words", "search"]));
    assert_eq!(schema["properties"]["words"]["description"], "Where to look.");
    assert_eq!(schema["properties"]["words"]["minItems"], 1);
}

#[tokio::test]
async fn the_function_can_still_be_called_and_its_name_shadowed() {
    let number = number::call("7".into()).await.unwrap();
    assert_eq!(number, 7);
}

#[tokio::test]
async fn an_error_goes_to_the_model_with_its_causes() {
    let calls = [("parse-number", r#"{"text": "7"}"#), ("parse-number", r#"{"text": "x"}"#)];
    let (results, request) = results(&calls, |extract| extract.tool(number)).await;
    assert_eq!(results, ["7", "not a number: invalid digit found in string"]);
    assert_eq!(&*request.tools[0].description, "Reads a number.");
}

#[tokio::test]
async fn a_verbatim_parameter_is_held_to_the_input() {
    let calls = [("quote", r#"{"words": "the input"}"#), ("quote", r#"{"words": "other"}"#)];
    let (results, _) = results(&calls, |extract| extract.tool(quote)).await;
    assert!(results[0] == "The Input" && results[1].starts_with("Not run."), "{results:?}");
}

#[tokio::test]
async fn shared_methods_work_through_a_reference_or_an_arc() {
    let counter = Arc::new(Counter::new("sheep"));
    let (results, request) =
        results(&[("count", "")], |extract| extract.tools(counter.clone())).await;
    assert_eq!((results, request.tools.len()), (vec!["1 sheep".into()], 1));

    let model = ScriptedModel::new().call("count", "{}").reply("Done.");
    model.client().extract::<String>("text").tools(&*counter).await.unwrap();
    assert_eq!(counter.add().await, "3 sheep");
}

#[tokio::test]
async fn marking_some_methods_offers_only_those() {
    struct Safe;
    #[tools]
    impl Safe {
        #[tool]
        fn look(&self) {
            self.open();
        }
        fn open(&self) {}
    }
    let (_, request) = results(&[("look", "")], |extract| extract.tools(&Safe)).await;
    assert_eq!(request.tools.len(), 1);
}

#[tokio::test]
async fn a_run_that_borrows_a_toolbox_can_be_spawned_and_an_extractor_can_keep_one() {
    let model =
        ScriptedModel::new().call("add_sugar", TOM).reply(BILL).call("add_sugar", ADA).reply(BILL);
    let task = tokio::spawn(async move {
        let mut shop = Shop::default();
        let extractor = model.client().extractor::<Bill>().tools(&mut shop).tool(number);
        extractor.run("one").await.unwrap();
        extractor.run("two").await.unwrap();
        drop(extractor);
        shop.sugared
    });
    assert_eq!(task.await.unwrap(), ["Tom", "Ada"]);
}
