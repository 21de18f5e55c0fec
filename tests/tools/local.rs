use super::*;

#[tokio::test]
#[ignore = "downloads and runs the default embedded model"]
async fn the_embedded_model_calls_a_method_and_confirms() {
    let client = typed_llm::Client::new("local").unwrap();
    let mut shop = Shop::default();
    let extract = client.extract::<String>("Add a little sugar to Tom's coffee");
    let got = extract.tools(&mut shop).detailed().await.unwrap();
    println!("{:?}\n{}", got.tool_runs, got.value);
    let sugarings = got.tool_runs.iter().filter(|run| run.call.name == "add_sugar");
    assert_eq!(sugarings.map(|run| run.status).collect::<Vec<_>>(), [ToolStatus::Succeeded]);
    assert_eq!(shop.sugared[0], "Tom");
    assert!(!got.value.is_empty());
}
