//! What a GGUF file's metadata says about the model.

use super::Original;
use super::fields::{Fields, Spellings, check_architecture, no_template};
use super::gguf::Gguf;
use crate::error::Fault;
use crate::net::Config;
use crate::text::{Alphabet, GPT2_SPLIT, TextSpec, Token};

pub fn read(file: &[u8]) -> Result<Original<'_>, Fault> {
    let mut gguf = Gguf::parse(file)?;
    let fields = Fields(std::mem::take(&mut gguf.metadata));
    let architecture: &str = fields.required("general.architecture")?;
    check_architecture(architecture)?;
    let key = |name: &str| format!("{architecture}.{name}");
    if fields.optional::<usize>(&key("expert_count"))? > Some(1) {
        return Err(Fault::Unsupported("a mixture of experts".into()));
    }
    if fields.optional::<usize>("split.count")? > Some(1) {
        return Err(Fault::Unsupported(
            "several files (`llama-gguf-split --merge` joins them)".into(),
        ));
    }
    let mut tensors = gguf.tensors()?;

    let (hidden, heads): (usize, usize) = (
        fields.required(&key("embedding_length"))?,
        fields.required(&key("attention.head_count"))?,
    );
    let head_size = fields.optional(&key("attention.key_length"))?.unwrap_or(hidden / heads.max(1));
    if fields.optional(&key("rope.dimension_count"))?.is_some_and(|count: usize| count != head_size)
    {
        return Err(Fault::Unsupported("partial rotary embeddings".into()));
    }
    let factors =
        tensors.remove("rope_freqs.weight").map(|tensor| tensor.encoding.floats(tensor.data));
    let rope_divisors = match fields.optional(&key("rope.scaling.type"))? {
        None | Some("none") => factors.unwrap_or_default(),
        Some("linear") => {
            vec![fields.required(&key("rope.scaling.factor"))?; head_size.min(1 << 12) / 2]
        }
        Some(kind) => {
            return Err(Fault::Unsupported(format!("rotary scaling of the kind {kind:?}")));
        }
    };
    let context: usize = fields.required(&key("context_length"))?;
    let window = fields.optional(&key("attention.sliding_window"))?.filter(|&window| window > 0);
    let config = Config {
        layers: fields.required(&key("block_count"))?,
        hidden,
        feed_forward: fields.required(&key("feed_forward_length"))?,
        heads,
        kv_heads: fields.optional(&key("attention.head_count_kv"))?.unwrap_or(heads),
        head_size,
        vocabulary: tensors
            .get("token_embd.weight")
            .and_then(|tensor| tensor.shape.first().copied())
            .unwrap_or(0),
        context: context.min(window.unwrap_or(context)),
        epsilon: fields.required(&key("attention.layer_norm_rms_epsilon"))?,
        rope_base: fields.optional(&key("rope.freq_base"))?.unwrap_or(10_000.0),
        rope_divisors,
        rope_interleaved: architecture == "llama",
        qkv_bias: tensors.contains_key("blk.0.attn_q.bias"),
        qk_norm: tensors.contains_key("blk.0.attn_q_norm.weight"),
        tied_output: !tensors.contains_key("output.weight"),
    };
    Ok(Original { config, text: text_spec(&fields)?, tensors })
}

fn text_spec(fields: &Fields) -> Result<TextSpec, Fault> {
    let tokens: Vec<String> = fields.required("tokenizer.ggml.tokens")?;
    let spellings = Spellings::new(&tokens);
    let (alphabet, merges, (splits, is_llama3)) = match fields.required("tokenizer.ggml.model")? {
        "gpt2" => {
            let merges: Vec<&str> = fields.required("tokenizer.ggml.merges")?;
            let merges =
                merges.iter().filter_map(|merge| spellings.pair(merge.split_once(' ')?)).collect();
            (
                Alphabet::Bytes,
                merges,
                splits(fields.optional("tokenizer.ggml.pre")?.unwrap_or("gpt-2"))?,
            )
        }
        "llama" => {
            let leading_space = fields.optional("tokenizer.ggml.add_space_prefix")?.unwrap_or(true);
            let merges =
                merges_by_score(&tokens, &spellings, fields.required("tokenizer.ggml.scores")?);
            (Alphabet::Characters { leading_space }, merges, (Vec::new(), false))
        }
        kind => return Err(Fault::Unsupported(format!("a tokenizer of the kind {kind:?}"))),
    };
    const TEXT: i32 = 1;
    const BYTE: i32 = 6;
    let kinds: Vec<i32> = fields.required("tokenizer.ggml.token_type")?;
    let ends = [
        fields.optional("tokenizer.ggml.eos_token_id")?,
        fields.optional("tokenizer.ggml.eot_token_id")?,
    ];
    Ok(TextSpec {
        special: (0..)
            .zip(kinds)
            .filter(|(_, kind)| ![TEXT, BYTE].contains(kind))
            .map(|(token, _)| token)
            .collect(),
        template: fields.optional("tokenizer.chat_template")?.ok_or_else(no_template)?,
        bos: fields.optional("tokenizer.ggml.bos_token_id")?,
        always_bos: fields
            .optional("tokenizer.ggml.add_bos_token")?
            .unwrap_or(is_llama3 || alphabet != Alphabet::Bytes),
        stops: spellings.stops(ends.into_iter().flatten()),
        whole_words: is_llama3,
        alphabet,
        merges,
        splits,
        tokens,
    })
}

/// GGUF only names a tokenizer's patterns. Also says whether it is Llama 3's.
fn splits(name: &str) -> Result<(Vec<String>, bool), Fault> {
    let with_digits = |digits: &str| {
        let words = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+";
        vec![format!(r"{words}|{digits}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+")]
    };
    match name {
        "gpt-2" => Ok((vec![GPT2_SPLIT.into()], false)),
        "smollm" => Ok((vec![r"\p{N}".into(), GPT2_SPLIT.into()], false)),
        "llama3" | "llama-v3" | "llama-bpe" => Ok((with_digits(r"\p{N}{1,3}"), true)),
        "qwen2" | "deepseek-r1-qwen" => Ok((with_digits(r"\p{N}"), false)),
        _ => Err(Fault::Unsupported(format!("the pre-tokenizer {name:?}"))),
    }
}

/// SentencePiece joins any two pieces that spell a third, the best-scored first.
fn merges_by_score(
    tokens: &[String],
    spellings: &Spellings,
    scores: Vec<f32>,
) -> Vec<(Token, Token)> {
    let mut ranked: Vec<_> = tokens.iter().zip(scores).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    (ranked.iter())
        .flat_map(|(token, _)| {
            token.char_indices().skip(1).filter_map(|(at, _)| spellings.pair(token.split_at(at)))
        })
        .collect()
}
