//! What is read from the environment. Each test runs again in a process of its own to set it.

use std::process::Command;

use typed_llm::{Client, ModelErrorKind};

use crate::server::{Response, Server};

/// True in the child process. In the parent it runs the child, and requires that it passes.
pub fn in_child_with(variables: &[(&str, &str)]) -> bool {
    if std::env::var_os("IN_CHILD").is_some() {
        return true;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]);
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if ["_API_KEY", "_PROXY", "_ENDPOINT", "_HOST", "_URL", "_MODEL"]
            .iter()
            .any(|s| upper.ends_with(s))
        {
            child.env_remove(name);
        }
    }
    let output = child.env("IN_CHILD", "1").envs(variables.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
    false
}

#[test]
fn what_is_missing_is_named() {
    if !in_child_with(&[("GROQ_API_KEY", " \n")]) {
        return;
    }
    let providers =
        ["openai", "anthropic", "gemini", "deepseek", "groq", "mistral", "openrouter", "xai"];
    let variables = providers.map(|name| (name, format!("{}_API_KEY", name.to_uppercase())));
    for (provider, variable) in variables.into_iter().chain([("qwen", "DASHSCOPE_API_KEY".into())])
    {
        let error = Client::new(format!("{provider}:m")).unwrap_err();
        assert!(
            error.kind() == ModelErrorKind::Auth && error.to_string().contains(&variable),
            "{error}"
        );
    }
    assert!(Client::new("azure:m").unwrap_err().to_string().contains("AZURE_OPENAI_ENDPOINT"));
    assert!(Client::from_env().unwrap_err().to_string().contains("TYPED_LLM_MODEL"));
    for keyless in ["ollama:m", "vllm:m", "llamacpp"] {
        Client::new(keyless).unwrap();
    }
}

#[tokio::test]
async fn a_key_from_the_environment_does_not_go_to_another_server() {
    let names = ["OPENAI", "ANTHROPIC", "GEMINI", "AZURE_OPENAI", "OLLAMA", "LLAMACPP"];
    let names = names.map(|name| format!("{name}_API_KEY"));
    if !in_child_with(&names.each_ref().map(|name| (&**name, "from-the-environment"))) {
        return;
    }
    let server = Server::with(|_| Response::error(401, "who are you?"));
    for provider in ["openai", "anthropic", "gemini", "azure", "ollama", "llamacpp"] {
        let client = Client::builder(format!("{provider}:m")).base_url(server.origin()).build();
        let error = client.unwrap().complete("hi").await.unwrap_err();
        assert!(error.to_string().contains("`api_key`"), "{error}");
    }
    assert!(!format!("{:?}", server.requests()).contains("from-the-environment"));
}

#[tokio::test]
async fn variables_name_the_model_the_server_and_its_key() {
    let server = Server::with(|_| Response::chat("yes"));
    let variables = [
        ("TYPED_LLM_MODEL", "azure:gpt-4o\r"),
        ("AZURE_OPENAI_ENDPOINT", server.origin()),
        ("AZURE_OPENAI_API_KEY", "azure-key\r\n"),
        ("OLLAMA_HOST", server.origin().trim_start_matches("http://")),
        ("LLAMACPP_BASE_URL", server.origin()),
        ("OLLAMA_API_KEY", "only-for-the-cloud"),
    ];
    if in_child_with(&variables) {
        for client in [Client::from_env(), Client::new("ollama:m"), Client::new("llamacpp")] {
            client.unwrap().complete("hi").await.unwrap();
        }
        return;
    }
    let [azure, ollama, llama] = &server.requests()[..] else { panic!() };
    assert_eq!(llama.path, "/v1/chat/completions");
    assert_eq!(
        (&*azure.path, azure.header("api-key")),
        ("/openai/v1/chat/completions", Some("azure-key"))
    );
    assert_eq!((&*ollama.path, ollama.header("authorization")), ("/v1/chat/completions", None));
}

#[tokio::test]
async fn loopback_traffic_bypasses_proxies() {
    let proxy = Server::with(|_| Response::chat("from the proxy"));
    if !in_child_with(&[("HTTP_PROXY", proxy.origin()), ("ALL_PROXY", proxy.origin())]) {
        return assert!(proxy.requests().is_empty());
    }
    let server = Server::with(|_| Response::chat("direct"));
    for url in [server.origin().to_owned(), server.origin().replace("127.0.0.1", "localhost")] {
        let client = Client::builder("vllm:m").base_url(url).build().unwrap();
        assert_eq!(client.complete("hi").await.unwrap().text(), "direct");
    }
}
