//! What ties a value to the caller's world: `verbatim`, `choices` and `context`.

use typed_llm::{ExtractErrorKind, Input, IssueKind, Part};

use super::*;

#[derive(Debug, LlmOutput)]
struct Credit {
    #[llm(verbatim)]
    director: String,
}

#[tokio::test]
async fn verbatim_is_checked_repaired_and_located() {
    let input = "昨天 I saw a film by Agnès  VARDA.";
    for strategy in EXPLICIT {
        let model = answering(
            strategy,
            "Credit",
            &[r#"{"director": "Godard"}"#, r#"{"director": "agnès varda"}"#],
        );
        let got =
            model.client().extract::<Credit>(input).strategy(strategy).detailed().await.unwrap();
        assert_eq!(got.value.director, "Agnès  VARDA");
        assert_eq!(&input[got.quotes[0].span()], "Agnès  VARDA");
        assert_eq!(model.requests()[0].source.as_deref(), Some(input));
    }
}

#[tokio::test]
async fn neither_the_prompt_nor_the_feedback_counts_as_input() {
    let model = ScriptedModel::new().otherwise(|_| Ok(r#"{"director": "Godard"}"#.into()));
    let error =
        model.client().extract::<Credit>("A film.").system("Think of Godard.").await.unwrap_err();
    assert_eq!(error.issues()[0].kind(), IssueKind::NotInInput);

    let continued = Input::from(error.messages()).with("Once more.");
    assert_eq!(continued.text(), "A film.\nOnce more.");
    assert!(model.client().extract::<Credit>(continued).await.is_err());
}

#[tokio::test]
async fn verbatim_refuses_an_input_with_no_text() {
    let model = ScriptedModel::new();
    for parts in [vec![Part::image("image/png", b"png")], vec![Part::from(" \n")]] {
        let error = model.client().extract::<Credit>(parts).await.unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Setup);
        assert!(error.to_string().contains("verbatim"));
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn choices_reach_the_schema_and_the_parser() {
    let wrong = GOOD.replace("Christopher Nolan", "Nobody");
    for strategy in EXPLICIT {
        let model = answering(strategy, "Movie", &[&wrong, GOOD]);
        let extract = model.client().extract::<Movie>("text").strategy(strategy);
        let movie =
            extract.choices("director", ["Christopher Nolan", "Agnès Varda"]).await.unwrap();
        assert_eq!((movie, model.requests().len()), (inception(), 2));
        let request = &model.requests()[0];
        match strategy {
            Strategy::Provider | Strategy::Tool => assert!(!accepts(&sent_schema(request), &wrong)),
            _ => assert!(system_text(request).contains("Agnès Varda")),
        }
    }
}

#[tokio::test]
async fn choices_for_no_string_field_fail_before_any_request() {
    for path in ["directr", "year"] {
        let error = ScriptedModel::new()
            .client()
            .extract::<Movie>("text")
            .choices(path, ["a"])
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ExtractErrorKind::Setup);
        assert!(error.to_string().contains(path), "{error}");
    }
}

#[tokio::test]
async fn validators_see_the_context() {
    struct Stock(u32);
    fn in_stock(count: &u32, stock: &Stock) -> Result<(), String> {
        if *count <= stock.0 { Ok(()) } else { Err(format!("only {} are left", stock.0)) }
    }
    #[derive(Debug, LlmOutput)]
    struct Order {
        #[llm(validate = in_stock, context = Stock)]
        count: u32,
    }
    let model = ScriptedModel::new().reply(r#"{"count": 9}"#).reply(r#"{"count": 3}"#);
    assert_eq!(model.client().extract::<Order>("text").context(Stock(3)).await.unwrap().count, 3);
    assert!(last_text(&model.requests()[1]).contains("only 3 are left"));
}
