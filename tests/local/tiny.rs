//! A GGUF model of one layer and random weights, and a process that runs it.

use std::path::Path;
use std::process::Command;

use typed_llm::{Client, LlmOutput};

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat()
}

fn array(kind: u32, items: Vec<Vec<u8>>) -> (u32, Vec<u8>) {
    (9, [&kind.to_le_bytes()[..], &(items.len() as u64).to_le_bytes(), &items.concat()].concat())
}

pub fn gguf(architecture: &str) -> Vec<u8> {
    let text = |text: &str| (8, string(text));
    let count = |count: u32| (4, count.to_le_bytes().to_vec());
    let key = |name: &str| format!("{architecture}.{name}");
    let tokens = (0..=255).map(|byte| format!("<0x{byte:02X}>")).chain(["</s>".into()]);
    let metadata = [
        ("general.architecture".into(), text(architecture)),
        (key("block_count"), count(1)),
        (key("context_length"), count(1024)),
        (key("embedding_length"), count(32)),
        (key("feed_forward_length"), count(32)),
        (key("attention.head_count"), count(1)),
        (key("attention.layer_norm_rms_epsilon"), (6, 1e-5f32.to_le_bytes().to_vec())),
        ("tokenizer.ggml.model".into(), text("llama")),
        ("tokenizer.ggml.tokens".into(), array(8, tokens.map(|token| string(&token)).collect())),
        ("tokenizer.ggml.token_type".into(), array(0, vec![vec![6]; 257])),
        ("tokenizer.ggml.scores".into(), array(6, vec![vec![0; 4]; 257])),
        ("tokenizer.ggml.eos_token_id".into(), count(256)),
        (
            "tokenizer.chat_template".into(),
            text("{% for m in messages %}{{ m.content + eos_token }}{% endfor %}"),
        ),
    ];
    let mut tensors =
        vec![("token_embd".into(), vec![32u64, 257]), ("output_norm".into(), vec![32])];
    tensors.extend(["attn_norm", "ffn_norm"].map(|name| (format!("blk.0.{name}"), vec![32])));
    let matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
    tensors.extend(matrices.map(|name| (format!("blk.0.{name}"), vec![32, 32])));

    let mut file = b"GGUF\x03\0\0\0".to_vec();
    file.extend(
        [tensors.len(), metadata.len()].iter().flat_map(|&count| (count as u64).to_le_bytes()),
    );
    for (key, (kind, value)) in metadata {
        file.extend([string(&key), u32::to_le_bytes(kind).to_vec(), value].concat());
    }
    let mut values = 0;
    for (name, shape) in tensors {
        file.extend(string(&format!("{name}.weight")));
        file.extend((shape.len() as u32).to_le_bytes());
        file.extend(shape.iter().flat_map(|size| size.to_le_bytes()));
        file.extend([&[0; 4][..], &u64::to_le_bytes(values * 4)].concat());
        values += shape.iter().product::<u64>();
    }
    file.resize(file.len().next_multiple_of(32), 0);
    file.extend((0..values).flat_map(|index| (index as f32 * 1.7).sin().to_le_bytes()));
    file
}

/// Runs [`child`], since the cache and the hub are chosen by the environment. Returns all it printed.
pub fn run(model: &str, home: &Path, hub: Option<&str>) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "tiny::child", "--ignored", "--nocapture"])
        .current_dir(home)
        .env_clear();
    command
        .env("TINY_MODEL", model)
        .env("TYPED_LLM_CACHE", home.join("cache"))
        .env("HF_HOME", home.join("hf"));
    command.envs([hub.map_or(("HF_HUB_OFFLINE", "1"), |url| ("HF_ENDPOINT", url))]);
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{printed}");
    printed
}

#[tokio::test]
#[ignore = "other tests run this in a process of its own"]
async fn child() {
    #[derive(Debug, LlmOutput)]
    struct Word {
        #[llm(verbatim)]
        word: String,
    }
    let Ok(model) = std::env::var("TINY_MODEL") else { return };
    let answer = async {
        anyhow::Ok(Client::new(format!("local:{model}"))?.extract::<Word>("quince").await?)
    };
    match answer.await {
        Ok(Word { word }) => println!("answer: {word}"),
        Err(error) => println!("error: {error}"),
    }
}

pub const ANSWER: &str = "answer: quince";

#[track_caller]
pub fn assert_says(printed: &str, words: &str) {
    assert!(printed.contains(words), "no {words:?} in:\n{printed}");
}
